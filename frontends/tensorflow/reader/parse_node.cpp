#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/ir/port_name.h"
#include "core/support/limits.h"
#include "frontends/tensorflow/dtypes.h"
#include "frontends/tensorflow/reader/record_parser.h"

namespace graphlens::tensorflow {
namespace {

// A few bytes can ask for thousands of outputs.
constexpr std::size_t outputs_for_each_node = 8;
constexpr std::size_t spare_outputs = 1'000'000;

/// A map has no order, and of its entries with one key the last counts.
void sort_by_name(std::vector<Attribute>& attributes) {
  const auto text = [](const Attribute& attribute) { return attribute.name.text(); };
  const auto is_in_order = [&] {
    return std::ranges::adjacent_find(attributes, std::ranges::greater_equal(), text) == attributes.end();
  };
  if (is_in_order()) return;
  std::ranges::reverse(attributes);
  // Most nodes have two attributes, and so are sorted now.
  if (is_in_order()) return;
  std::ranges::stable_sort(attributes, {}, text);
  attributes.erase(std::ranges::unique(attributes, {}, &Attribute::name).begin(), attributes.end());
}

void take_domain(OpenNode& open, Store& store) {
  const auto found = std::ranges::find_if(open.attributes, [](const Attribute& attribute) {
    return attribute.name == domain_attribute && attribute.type == AttributeType{AttributeKind::string};
  });
  if (found == open.attributes.end() || found->strings().front().empty()) return;
  open.node.domain = store.intern(found->strings().front());
  open.attributes.erase(found);
}

}  // namespace

std::string_view value_named(std::string_view reference) {
  if (!reference.ends_with('0')) return reference;
  const PortName port = split_port(reference);
  return port.has_number && port.port == 0 && !split_port(port.node).has_number ? port.node : reference;
}

std::size_t stated_outputs(std::span<const Attribute> attributes) {
  const Attribute* shapes = find_attribute(attributes, output_shapes_attribute);
  return shapes != nullptr && shapes->type.is_list ? shapes->types().size() : 0;
}

struct RecordParser::Lists {
  std::vector<std::int64_t> integers;
  std::vector<float> reals;
  std::vector<std::string_view> strings;
  std::vector<DeclaredType> shapes;
  std::vector<const Tensor*> tensors;
  std::vector<AttributeGroup> functions;
};

void RecordParser::parse_node(std::string_view bytes, bool is_in_function, OpenNode& open) {
  open.node = {.encoded = bytes};
  open.details = {};
  open.attributes.clear();
  names_.clear();
  control_inputs_.clear();
  for (const Field& field : Fields(bytes)) {
    switch (field.tag) {
      case bytes_tag(node_field::name): open.node.name = store_.intern_stored(field.content); break;
      case bytes_tag(node_field::op): open.node.op = store_.intern(field.content); break;
      case bytes_tag(node_field::device): open.details.device = field.content; break;
      case bytes_tag(node_field::attr): open.attributes.push_back(parse_entry(field.content)); break;
      case bytes_tag(node_field::input):
        if (field.content.starts_with('^')) {
          control_inputs_.push_back(store_.intern(field.content.substr(1)));
          break;
        }
        if (!control_inputs_.empty() && !open.details.input_after_control)
          open.details.input_after_control = names_.size();
        names_.push_back(store_.intern_stored(is_in_function ? field.content : value_named(field.content)));
        break;
      default: break;
    }
  }
  open.node.inputs = store_.copy(names_);
  open.details.control_inputs = store_.copy(control_inputs_);
  sort_by_name(open.attributes);
  take_domain(open, store_);
}

const Node* RecordParser::close_node(OpenNode& open, std::size_t output_count) {
  if (++nodes_ > limits::nodes)
    throw proto::PastLimit(fmt::format("the model has more nodes than the limit of {}", limits::nodes));
  outputs_ += output_count;
  if (outputs_ > spare_outputs + (outputs_for_each_node * nodes_)) {
    throw proto::PastLimit(
        fmt::format("the model has more outputs than the limit of {}, and {} for each node", spare_outputs,
                    outputs_for_each_node));
  }
  names_.clear();
  for (std::size_t port = 0; port < output_count; ++port)
    names_.push_back(output_name(store_, open.node.name, port));
  open.node.outputs = store_.copy(names_);
  if (open.details.output_ports.empty()) take_output_shapes(open, output_count);
  open.node.attributes = store_.copy(open.attributes);
  if (!open.details.empty()) open.node.details = store_.add(open.details);
  return store_.add(open.node);
}

void RecordParser::take_output_shapes(OpenNode& open, std::size_t output_count) {
  if (output_count == 0 || stated_outputs(open.attributes) != output_count) return;
  const Attribute* shapes = find_attribute(open.attributes, output_shapes_attribute);
  ports_.clear();
  for (const DeclaredType& shape : shapes->types()) ports_.push_back({.type = shape});
  open.details.output_ports = store_.copy(ports_);
  open.attributes.erase(open.attributes.begin() + (shapes - open.attributes.data()));
}

Attribute RecordParser::parse_entry(std::string_view bytes) {
  return recent_attributes_.find_or_parse(bytes, [&] {
    const auto [key, value] = proto::parse_entry(bytes);
    return parse_attribute(store_.intern(key), value);
  });
}

Attribute RecordParser::parse_attribute(Name name, std::string_view bytes) {
  Attribute attribute{.name = name, .encoded = bytes};
  // The fields are a oneof, of which the last counts.
  Field value;
  for (const Field& field : Fields(bytes)) {
    if (field.number() <= attr_field::func) value = field;
  }
  Lists lists;
  if (value.tag == bytes_tag(attr_field::placeholder)) {
    attribute.reference = store_.intern(value.content);
  } else if (value.tag == bytes_tag(attr_field::list)) {
    attribute.type.is_list = true;
    for (std::string_view rest = value.content; !rest.empty();) {
      const AttributeKind kind = add_value(take_field(rest), /*is_in_list=*/true, lists);
      if (kind == AttributeKind::undefined) continue;
      if (attribute.type.kind != AttributeKind::undefined && attribute.type.kind != kind)
        attribute.flaw = "is a list of values of several kinds";
      attribute.type.kind = kind;
    }
  } else {
    attribute.type.kind = add_value(value, /*is_in_list=*/false, lists);
  }
  if (attribute.flaw.empty()) attribute.values = keep_values(attribute.type.kind, lists);
  return attribute;
}

/// Gives `undefined` if the field holds no value.
AttributeKind RecordParser::add_value(const Field& field, bool is_in_list, Lists& lists) {
  using enum AttributeKind;
  const bool is_packed = is_in_list && field.tag == bytes_tag(field.number()) && field.size > 0;
  const auto add_integers = [&](AttributeKind kind, auto convert) {
    if (!is_packed && field.tag != varint_tag(field.number())) return undefined;
    proto::for_each_varint(field, [&](std::int64_t number) { lists.integers.push_back(convert(number)); });
    return kind;
  };
  switch (field.number()) {
    case attr_field::i: return add_integers(integer, std::identity());
    case attr_field::b: return add_integers(boolean, [](std::int64_t number) { return number != 0 ? 1 : 0; });
    case attr_field::type:
      return add_integers(dtype, [](std::int64_t number) { return std::to_underlying(dtype_of(number)); });
    case attr_field::f:
      if (!is_packed && field.tag != proto::tag_of(attr_field::f, proto::WireType::fixed32)) return undefined;
      if (field.size % sizeof(float) != 0) proto::throw_malformed("a list of floats ends within one");
      for (std::size_t at = 0; at < field.size; at += sizeof(float))
        std::memcpy(&lists.reals.emplace_back(), &field.content[at], sizeof(float));
      return real;
    default: break;
  }
  if (field.tag == bytes_tag(is_in_list ? attr_field::func_in_list : attr_field::func)) {
    lists.functions.push_back(parse_function_reference(field.content));
    return function;
  }
  switch (field.tag) {
    case bytes_tag(attr_field::s): lists.strings.push_back(field.content); return string;
    case bytes_tag(attr_field::shape): lists.shapes.push_back(parse_shape(field.content)); return shape;
    case bytes_tag(attr_field::tensor): lists.tensors.push_back(parse_tensor(field.content)); return tensor;
    default: return undefined;
  }
}

Attribute::Values RecordParser::keep_values(AttributeKind kind, const Lists& lists) {
  switch (kind) {
    case AttributeKind::integer:
    case AttributeKind::boolean:
    case AttributeKind::dtype: return store_.copy(lists.integers);
    case AttributeKind::real: return store_.copy(lists.reals);
    case AttributeKind::string: return store_.copy(lists.strings);
    case AttributeKind::shape: return store_.copy(lists.shapes);
    case AttributeKind::tensor: return store_.copy(lists.tensors);
    case AttributeKind::function: return store_.copy(lists.functions);
    default: return {};
  }
}

AttributeGroup RecordParser::parse_function_reference(std::string_view bytes) {
  proto::require_nesting_within_limit(++depth_);
  AttributeGroup reference;
  std::vector<Attribute> attributes;
  for (const Field& field : Fields(bytes)) {
    if (field.tag == bytes_tag(entry_field::key)) reference.name = store_.intern(field.content);
    if (field.tag == bytes_tag(entry_field::value)) attributes.push_back(parse_entry(field.content));
  }
  sort_by_name(attributes);
  reference.attributes = store_.copy(attributes);
  --depth_;
  return reference;
}

DeclaredType RecordParser::parse_shape(std::string_view bytes) {
  DeclaredType shape{.kind = TypeKind::tensor, .has_shape = true};
  dims_.clear();
  for (const Field& field : Fields(bytes)) {
    if (field.tag == varint_tag(shape_field::unknown_rank)) shape.has_shape = field.value == 0;
    if (field.tag != bytes_tag(shape_field::dim)) continue;
    const std::int64_t size = proto::integer_in(field.content, shape_field::size_of_dim);
    dims_.push_back(size == -1 ? DeclaredDim() : DeclaredDim{size});
  }
  if (shape.has_shape) shape.dims = store_.copy(dims_);
  return shape;
}

}  // namespace graphlens::tensorflow
