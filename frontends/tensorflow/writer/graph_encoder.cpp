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

/// `add_bytes` would only refer to a long text.
void add_copy(WireMessage& message, std::uint32_t number, std::string_view text) {
  WireMessage copy;
  copy.append(text);
  message.add_message(number, std::move(copy));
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
    WireMessage& returns = patch.replace(function_field::ret);
    for (const Declaration* result : function.body->outputs) {
      if (result->name.empty()) continue;
      WireMessage entry;
      entry.add_bytes(entry_field::key, result->alias.text());
      add_copy(entry, entry_field::value, spell_in_function(result->name));
      returns.add_message(function_field::ret, std::move(entry));
    }
    return patch.finish();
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
    WireMessage& inputs = patch.replace(node_field::input);
    for (const Name input : node.inputs)
      add_copy(inputs, node_field::input,
               is_in_function ? spell_in_function(input) : std::string(input.text()));
    for (const Name input : node.details->control_inputs)
      add_copy(inputs, node_field::input, fmt::format("^{}", input));
    attributes_.add_entries(patch.replace(node_field::attr), node_field::attr, attributes_to_write(node));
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
    const std::vector<ArgDef>* ports = outputs_.ports_of(producer);
    if (ports == nullptr) return fmt::format("{}:output:{}", port.node, port.port);
    const PortPlace place = place_of(*ports, producer.attributes, port.port);
    if (place.port == nullptr) return std::string(value.text());
    return fmt::format("{}:{}:{}", port.node, place.port->name, place.position);
  }

  /// With those that the IR holds elsewhere.
  std::vector<Attribute> attributes_to_write(const Node& node) {
    std::vector<Attribute> attributes(node.attributes.begin(), node.attributes.end());
    for (Attribute& attribute : attributes) {
      if (attribute.name == "_class") drop_lost_colocations(attribute);
    }
    std::erase_if(attributes,
                  [](const Attribute& each) { return each.name == "_class" && each.size() == 0; });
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
  void drop_lost_colocations(Attribute& attribute) {
    if (attribute.type != AttributeType{AttributeKind::string, true}) return;
    constexpr std::string_view prefix = "loc:@";
    std::vector<std::string_view> kept;
    for (const std::string_view group : attribute.strings()) {
      if (!group.starts_with(prefix) || nodes_.contains(group.substr(prefix.size()))) kept.push_back(group);
    }
    attribute.values = added_.copy(kept);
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
