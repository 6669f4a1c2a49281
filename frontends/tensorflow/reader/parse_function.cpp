#include "frontends/tensorflow/reader/parse_function.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/ir/port_name.h"
#include "frontends/tensorflow/dtypes.h"

namespace graphlens::tensorflow {
namespace {

class FunctionParser {
 public:
  FunctionParser(RecordParser& parser, OutputTable& outputs)
      : parser_(parser), store_(parser.store()), outputs_(outputs) {}

  Function parse(std::string_view bytes) && {
    function_.whole_encoded = bytes;
    std::string own_fields;
    for (const Field& field : Fields(bytes)) {
      if (field.tag == bytes_tag(function_field::node)) {
        add_node(field.content);
      } else {
        own_fields += field.whole;
      }
    }
    function_.encoded = store_.copy_text(own_fields);
    const std::string_view signature = bytes_in(function_.encoded, function_field::signature);
    function_.name = body_.name = store_.intern(bytes_in(signature, op_def_field::name));
    add_parameters(signature);
    add_arguments(signature);
    for (BodyNode& node : nodes_) resolve_inputs(node.open.node);
    add_results(signature);
    for (BodyNode& node : nodes_) body_.nodes.push_back(close(node));
    function_.body = store_.add(std::move(body_));
    return std::move(function_);
  }

 private:
  struct BodyNode {
    OpenNode open;
    /// Null unless the op's ports, and the size of each, are known.
    const std::vector<Port>* ports = nullptr;
    std::optional<std::size_t> count;
    /// Otherwise: what has been read of it.
    std::vector<Declaration> mentioned;
  };

  void add_node(std::string_view bytes) {
    BodyNode& node = nodes_.emplace_back();
    parser_.parse_node(bytes, /*is_in_function=*/true, node.open);
    node.count = outputs_.count(node.open.node, node.open.attributes);
    if (node.count) node.ports = outputs_.ports_of(node.open.node);
    positions_.try_emplace(node.open.node.name.text(), nodes_.size() - 1);
  }

  void add_parameters(std::string_view signature) {
    for (const std::string_view attribute : all_in(signature, op_def_field::attr)) {
      function_.parameters.push_back(
          parser_.parse_attribute(store_.intern(bytes_in(attribute, attr_def_field::name)),
                                  bytes_in(attribute, attr_def_field::default_value)));
    }
  }

  Declaration declare(std::string_view port) {
    function_.has_list_ports |= is_list_port(port);
    return {.name = store_.intern(bytes_in(port, arg_def_field::name)),
            .type = {.kind = TypeKind::tensor, .dtype = dtype_of(integer_in(port, arg_def_field::type))},
            .encoded = port};
  }

  void add_arguments(std::string_view signature) {
    std::vector<Declaration> arguments;
    for (const std::string_view port : all_in(signature, op_def_field::input))
      arguments.push_back(declare(port));
    for (const std::string_view entry : all_in(function_.encoded, function_field::arg_attr)) {
      const auto position = static_cast<std::size_t>(integer_in(entry, entry_field::key));
      if (position < arguments.size())
        add_shape(bytes_in(entry, entry_field::value), arguments[position].type);
    }
    for (const Declaration& argument : arguments) body_.inputs.push_back(store_.add(argument));
  }

  void add_shape(std::string_view argument_attributes, DeclaredType& type) {
    // What is stated of a handle may be the shape of what it refers to.
    if (type.dtype == DType::resource) return;
    for (const std::string_view entry : all_in(argument_attributes, arg_attrs_field::attr)) {
      const auto [key, value] = proto::parse_entry(entry);
      if (key != output_shapes_attribute) continue;
      const Attribute shapes = parser_.parse_attribute({}, value);
      if (shapes.types().size() != 1) continue;
      type.has_shape = shapes.types().front().has_shape;
      type.dims = shapes.types().front().dims;
    }
  }

  void add_results(std::string_view signature) {
    std::unordered_map<std::string_view, std::string_view> returned;
    for (const std::string_view entry : all_in(function_.encoded, function_field::ret)) {
      const auto [key, value] = proto::parse_entry(entry);
      returned[key] = value;
    }
    for (const std::string_view port : all_in(signature, op_def_field::output)) {
      Declaration result = declare(port);
      result.alias = result.name;
      std::vector<Name> values;
      resolve(returned[result.alias.text()], values);
      result.name = values.empty() ? Name() : values.front();
      body_.outputs.push_back(store_.add(result));
    }
    for (const std::string_view entry : all_in(function_.encoded, function_field::control_ret))
      body_.kept_nodes.push_back(store_.intern(bytes_in(entry, entry_field::value)));
  }

  void resolve_inputs(Node& node) {
    std::vector<Name> values;
    for (const Name input : node.inputs) resolve(input.text(), values);
    node.inputs = store_.copy(values);
  }

  /// `reference` is an argument, `node:port:position`, or `node:port` for all of a list. What names nothing
  /// stays as it is.
  void resolve(std::string_view reference, std::vector<Name>& values) {
    const std::size_t colon = reference.find(':');
    const auto found =
        colon == std::string_view::npos ? positions_.end() : positions_.find(reference.substr(0, colon));
    if (found == positions_.end()) {
      values.push_back(store_.intern(value_named(reference)));
      return;
    }
    BodyNode& producer = nodes_[found->second];
    const std::optional<Slots> slots = slots_of(producer, reference.substr(colon + 1));
    if (!slots) {
      values.push_back(store_.intern(reference));
      return;
    }
    expanded_ += slots->count;
    if (expanded_ > function_.whole_encoded.size() + (16 * most_ports))
      throw proto::PastLimit("a function passes on more tensors in whole lists than the limit of 1048576");
    for (std::size_t i = 0; i < slots->count; ++i)
      values.push_back(output_name(store_, producer.open.node.name, slots->first + i));
  }

  struct Slots {
    std::size_t first = 0;
    std::size_t count = 1;
  };

  std::optional<Slots> slots_of(BodyNode& producer, std::string_view spelling) {
    const PortName port = split_port(spelling);
    if (!producer.count) return Slots{mention(producer, spelling)};
    // The ops of another format have one list of outputs.
    if (producer.ports == nullptr) return Slots{port.port};
    const std::span<const Attribute> attributes = producer.open.attributes;
    const auto def = std::ranges::find(*producer.ports, port.node, &Port::name);
    if (def == producer.ports->end()) return std::nullopt;
    const std::size_t count = port.has_number ? 1 : port_size(*def, attributes).value_or(0);
    if (count == 0) return Slots{0, 0};
    const std::optional<std::size_t> first = slot_of(*producer.ports, attributes, port.node, port.port);
    return first ? std::optional(Slots{*first, count}) : std::nullopt;
  }

  std::size_t mention(BodyNode& producer, std::string_view spelling) {
    const Name name = store_.intern(spelling);
    const std::uint64_t key = (std::uint64_t{producer.open.node.name.id()} << 32U) | name.id();
    const auto [entry, is_new] = mentions_.try_emplace(key, producer.mentioned.size());
    if (is_new) producer.mentioned.push_back({.name = name});
    return entry->second;
  }

  const Node* close(BodyNode& node) {
    node.open.details.output_ports = store_.copy(node.mentioned);
    return parser_.close_node(node.open, node.count.value_or(std::max(node.mentioned.size(), 1UZ)));
  }

  RecordParser& parser_;
  Store& store_;
  OutputTable& outputs_;
  Function function_;
  Graph body_;
  std::vector<BodyNode> nodes_;
  std::unordered_map<std::string_view, std::size_t> positions_;
  std::unordered_map<std::uint64_t, std::size_t> mentions_;
  std::size_t expanded_ = 0;
};

}  // namespace

Function parse_function(std::string_view bytes, RecordParser& parser, OutputTable& outputs) {
  return FunctionParser(parser, outputs).parse(bytes);
}

}  // namespace graphlens::tensorflow
