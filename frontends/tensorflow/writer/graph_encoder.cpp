#include "frontends/tensorflow/writer/graph_encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/io/writer.h"
#include "core/ir/port_name.h"
#include "frontends/tensorflow/reader/output_table.h"
#include "frontends/tensorflow/writer/attribute_encoder.h"

namespace graphlens::tensorflow {
namespace {

using proto::Patch;
using proto::WireMessage;

void drop_entry(Patch& message, std::uint32_t map, std::string_view key) {
  const std::vector<std::string_view> entries = message.old_contents(map);
  WireMessage& fields = message.replace(map);
  for (const std::string_view entry : entries) {
    if (bytes_in(entry, entry_field::key) != key) fields.add_bytes(map, entry);
  }
}

class GraphEncoder {
 public:
  GraphEncoder(const Model& model, const Task& task) : model_(model), task_(task), attributes_(model) {
    for (const Function& function : model.functions)
      outputs_.add_function(bytes_in(function.encoded, function_field::signature));
  }

  WireMessage encode() {
    Patch graph(model_.main.encoded);
    add_nodes(graph.replace(graph_field::node), graph_field::node, model_.main, /*is_function=*/false);
    WireMessage library;
    for (const Function& function : model_.functions)
      library.add_message(library_field::function, encode(function));
    for (const std::string_view others : graph.old_contents(graph_field::library)) library.append(others);
    if (library.size() > 0)
      graph.replace(graph_field::library).add_message(graph_field::library, std::move(library));
    return graph.finish();
  }

 private:
  WireMessage encode(const Function& function) {
    if (function.encoded.empty() && !function.name.empty())
      throw WriteError(fmt::format("cannot write the model: function '{}' has no signature", function.name));
    Patch patch(function.encoded);
    add_nodes(patch.replace(function_field::node), function_field::node, *function.body,
              /*is_function=*/true);
    restate_results(patch, *function.body);
    restate_arguments(patch, *function.body);
    return patch.finish();
  }

  void restate_results(Patch& function, const Graph& body) {
    std::unordered_map<std::string_view, Name> values;
    for (const Declaration* result : body.outputs) {
      // The IR holds only the first tensor of a list.
      if (!result->name.empty() && !is_list_port(result->encoded))
        values[result->alias.text()] = result->name;
    }
    const std::vector<std::string_view> entries = function.old_contents(function_field::ret);
    WireMessage& fields = function.replace(function_field::ret);
    for (const std::string_view old : entries) {
      Patch entry(old);
      if (const auto value = values.find(entry.old_text(entry_field::key)); value != values.end())
        entry.replace(entry_field::value).add_copy(entry_field::value, spell_in_function(value->second));
      fields.add_message(function_field::ret, entry.finish());
    }
  }

  /// A function states the shapes that it was traced at, and a pass may have taken them back.
  void restate_arguments(Patch& function, const Graph& body) {
    bool has_stale_shapes = false;
    const std::vector<std::string_view> entries = function.old_contents(function_field::arg_attr);
    WireMessage& fields = function.replace(function_field::arg_attr);
    for (const std::string_view old : entries) {
      Patch entry(old);
      const auto position = static_cast<std::size_t>(integer_in(old, entry_field::key));
      Patch attributes(entry.old_text(entry_field::value));
      if (position < body.inputs.size() && is_stale(attributes, body.inputs[position]->type)) {
        has_stale_shapes = true;
        drop_entry(attributes, arg_attrs_field::attr, output_shapes_attribute);
        entry.replace(entry_field::value).add_message(entry_field::value, attributes.finish());
      }
      fields.add_message(function_field::arg_attr, entry.finish());
    }
    if (has_stale_shapes) drop_entry(function, function_field::attr, "_input_shapes");
  }

  bool is_stale(const Patch& argument_attributes, const DeclaredType& type) {
    if (type.dtype == DType::resource) return false;
    return std::ranges::any_of(
        argument_attributes.old_contents(arg_attrs_field::attr), [&](std::string_view entry) {
          const auto [key, value] = proto::parse_entry(entry);
          if (key != output_shapes_attribute) return false;
          const std::vector<std::string_view> shapes =
              all_in(bytes_in(value, attr_field::list), attr_field::shape);
          return shapes.size() == 1 && !attributes_.is_shape_as_read(type, shapes.front());
        });
  }

  void add_nodes(WireMessage& fields, std::uint32_t number, const Graph& graph, bool is_function) {
    nodes_.clear();
    for (const Declaration* argument : graph.inputs) nodes_.emplace(argument->name.text(), nullptr);
    for (const Node* node : graph.nodes) nodes_.emplace(node->name.text(), node);
    for (const Node* node : graph.nodes) {
      task_.throw_if_cancelled();
      fields.add_message(number, encode(*node, is_function));
    }
  }

  WireMessage encode(const Node& node, bool is_in_function) {
    Patch patch(node.encoded);
    patch.set_text(node_field::name, node.name.text());
    patch.set_text(node_field::op, node.op.text());
    patch.set_text(node_field::device, node.details->device);
    std::vector<std::string_view> read = patch.old_contents(node_field::input);
    std::erase_if(read, [](std::string_view input) { return input.starts_with('^'); });
    WireMessage& inputs = patch.replace(node_field::input);
    for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
      const Name input = node.inputs[slot];
      if (is_in_function) {
        inputs.add_copy(node_field::input, spell_in_function(input));
      } else {
        // A `:0` stays.
        const bool is_as_read = slot < read.size() && input == value_named(read[slot]);
        inputs.add_bytes(node_field::input, is_as_read ? read[slot] : input.text());
      }
    }
    for (const Name input : node.details->control_inputs)
      inputs.add_copy(node_field::input, fmt::format("^{}", input));
    attributes_.add_entries(patch.replace(node_field::attr), node_field::attr,
                            attributes_to_write(node, is_in_function));
    return patch.finish();
  }

  /// `split:output:1` for `split:1`. Arguments, and what names nothing, stay as they are.
  std::string spell_in_function(Name value) {
    const PortName port = split_port(value.text());
    const auto found = nodes_.find(port.node);
    if (found == nodes_.end() || found->second == nullptr) return std::string(value.text());
    const Node& producer = *found->second;
    const std::span<const Declaration> spelled = producer.details->output_ports;
    if (port.port < spelled.size() && !spelled[port.port].name.empty())
      return fmt::format("{}:{}", port.node, spelled[port.port].name);
    const std::vector<Port>* ports = outputs_.ports_of(producer);
    if (ports == nullptr) return fmt::format("{}:output:{}", port.node, port.port);
    const PortSlot place = port_at(*ports, producer.attributes, port.port);
    if (place.port == nullptr) return std::string(value.text());
    return fmt::format("{}:{}:{}", port.node, place.port->name, place.position);
  }

  /// With those that the IR holds elsewhere.
  std::vector<Attribute> attributes_to_write(const Node& node, bool is_in_function) {
    std::vector<Attribute> attributes(node.attributes.begin(), node.attributes.end());
    // In a function, they may name nodes outside it.
    if (!is_in_function) drop_lost_colocations(attributes);
    if (!node.domain.empty()) {
      attributes.push_back({.name = added_.intern(domain_attribute),
                            .type = {AttributeKind::string},
                            .values = added_.copy(std::vector{node.domain.text()})});
    }
    const std::span<const Declaration> ports = node.details->output_ports;
    const auto is_stated = [](const Declaration& port) { return port.type.kind != TypeKind::unknown; };
    if (std::ranges::any_of(ports, is_stated) && node.attribute(output_shapes_attribute) == nullptr) {
      std::vector<DeclaredType> shapes(node.outputs.size());
      for (std::size_t i = 0; i < std::min(ports.size(), shapes.size()); ++i) shapes[i] = ports[i].type;
      attributes.push_back({.name = added_.intern(output_shapes_attribute),
                            .type = {AttributeKind::shape, true},
                            .values = added_.copy(shapes)});
    }
    std::ranges::sort(attributes, {}, [](const Attribute& attribute) { return attribute.name.text(); });
    return attributes;
  }

  /// TensorFlow refuses a node that wants to lie beside one that is gone.
  void drop_lost_colocations(std::vector<Attribute>& attributes) {
    const auto found = std::ranges::find_if(attributes, [](const Attribute& each) {
      return each.name == "_class" && each.type == AttributeType{AttributeKind::string, true};
    });
    if (found == attributes.end()) return;
    constexpr std::string_view prefix = "loc:@";
    std::vector<std::string_view> kept;
    for (const std::string_view group : found->strings()) {
      if (!group.starts_with(prefix) || nodes_.contains(group.substr(prefix.size()))) kept.push_back(group);
    }
    found->values = added_.copy(kept);
    if (kept.empty()) attributes.erase(found);
  }

  const Model& model_;
  const Task& task_;
  AttributeEncoder attributes_;
  OutputTable outputs_;
  Store added_;
  /// Of the graph being written; null for an argument.
  std::unordered_map<std::string_view, const Node*> nodes_;
};

}  // namespace

WireMessage encode_graph(const Model& model, const Task& task) { return GraphEncoder(model, task).encode(); }

}  // namespace graphlens::tensorflow
