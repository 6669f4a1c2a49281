#include "frontends/tensorflow/ops/catalogue.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <ranges>
#include <utility>

#include "core/ir/store.h"
#include "frontends/tensorflow/dtypes.h"

namespace graphlens::tensorflow {
namespace {

#include "frontends/tensorflow/ops/registered_ops.inc"

/// Takes the text up to the separator off `rest`.
std::string_view take_field(std::string_view& rest, char separator) {
  const std::string_view field = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

std::string_view name_in_row(std::string_view row) { return take_field(row, '|'); }

std::vector<std::string_view> items_in(std::string_view list, char separator) {
  std::vector<std::string_view> items;
  for (const auto item : std::views::split(list, separator)) items.emplace_back(item);
  return items;
}

template <class Number>
Number number_in(std::string_view text) {
  Number number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return number;
}

AttributeKind kind_named(std::string_view name) {
  using enum AttributeKind;
  constexpr auto kinds = std::to_array<std::pair<std::string_view, AttributeKind>>({{"int", integer},
                                                                                    {"float", real},
                                                                                    {"bool", boolean},
                                                                                    {"string", string},
                                                                                    {"type", dtype},
                                                                                    {"shape", shape},
                                                                                    {"tensor", tensor},
                                                                                    {"func", function}});
  return std::ranges::find(kinds, name, [](const auto& kind) { return kind.first; })->second;
}

DeclaredType shape_in(std::string_view text, Store& store) {
  if (text == "?") return {.kind = TypeKind::tensor};
  std::vector<DeclaredDim> dims;
  for (const std::string_view item : items_in(text, 'x'))
    dims.push_back({item == "-1" ? std::nullopt : std::optional(number_in<std::int64_t>(item))});
  return {.kind = TypeKind::tensor, .has_shape = true, .dims = store.copy(dims)};
}

Attribute::Values default_values(AttributeType type, std::string_view text, Store& store) {
  const std::vector<std::string_view> items = type.is_list ? items_in(text, ',') : std::vector{text};
  const auto each = [&](auto parse) {
    std::vector<decltype(parse(text))> values(items.size());
    std::ranges::transform(items, values.begin(), parse);
    return store.copy(values);
  };
  switch (type.kind) {
    case AttributeKind::integer:
    case AttributeKind::boolean: return each(number_in<std::int64_t>);
    case AttributeKind::real: return each(number_in<float>);
    case AttributeKind::string: return store.copy(items);
    case AttributeKind::dtype:
      return each(
          [](std::string_view item) { return static_cast<std::int64_t>(dtype_of(number_in<int>(item))); });
    case AttributeKind::shape: return each([&](std::string_view item) { return shape_in(item, store); });
    default: return {};
  }
}

std::string default_text(const Attribute& value) {
  std::vector<std::string> items;
  for (std::size_t position = 0; position < value.size(); ++position) {
    switch (value.type.kind) {
      case AttributeKind::boolean: items.push_back(fmt::to_string(value.integers()[position] != 0)); break;
      case AttributeKind::integer: items.push_back(fmt::to_string(value.integers()[position])); break;
      case AttributeKind::real: items.push_back(fmt::to_string(value.reals()[position])); break;
      case AttributeKind::string: items.push_back(fmt::format("{:?}", value.strings()[position])); break;
      case AttributeKind::dtype: items.emplace_back(name_of(value.dtype(position))); break;
      default: {
        const Shape shape = type_of(value.types()[position]).shape;
        items.push_back(shape ? to_string(*shape) : "?");
      }
    }
  }
  const std::string text = fmt::to_string(fmt::join(items, ", "));
  return value.type.is_list ? "[" + text + "]" : text;
}

AttributeSchema parse_attribute_schema(std::string_view text, Store& store) {
  AttributeSchema def{.is_required = std::ranges::count(text, ':') == 3};
  def.name = take_field(text, ':');
  std::string_view kind = take_field(text, ':');
  def.type.is_list = kind.ends_with("[]");
  def.type.kind = kind_named(take_field(kind, '['));
  if (const std::string_view minimum = take_field(text, ':'); !minimum.empty())
    def.minimum = number_in<std::int64_t>(minimum);
  for (const std::string_view item : items_in(take_field(text, ':'), ',')) {
    if (def.type.kind == AttributeKind::dtype) {
      def.allowed_dtypes.insert(dtype_of(number_in<int>(item)));
    } else {
      def.allowed_strings.push_back(item);
    }
  }
  if (def.is_required) return def;
  def.fallback = {.type = def.type, .values = default_values(def.type, text, store)};
  def.default_value = default_text(*def.fallback);
  def.may_be_empty = !def.type.is_list && def.fallback->dtype() == DType::unknown;
  return def;
}

/// `type` is the name of an attribute, or the number of a dtype.
std::uint32_t type_parameter_of(std::string_view type, OpSchema& op) {
  std::vector<TypeParameter>& parameters = op.type_parameters;
  const AttributeSchema* attribute = op.attribute(type);
  auto found = std::ranges::find(parameters, type, &TypeParameter::name);
  if (attribute == nullptr) {
    const DType dtype = dtype_of(number_in<int>(type));
    found = parameters.insert(
        found, {std::string(name_of(dtype)), {.any = dtype == DType::unknown, .tensors = {dtype}}});
  } else if (found == parameters.end()) {
    const DTypeSet dtypes = attribute->allowed_dtypes;
    found = parameters.insert(found, {.name = attribute->name,
                                      .allowed = {.any = dtypes.empty(), .tensors = dtypes},
                                      .is_attribute = true,
                                      .is_list = attribute->type.is_list});
  }
  return static_cast<std::uint32_t>(found - parameters.begin());
}

std::vector<Port> parse_ports(std::string_view list, OpSchema& op) {
  std::vector<Port> ports;
  for (std::string_view text : items_in(list, ';')) {
    Port& port = ports.emplace_back(std::string(take_field(text, ':')));
    const std::string_view type = take_field(text, ':');
    const std::string_view number = take_field(text, ':');
    port.type_parameter = type_parameter_of(type, op);
    port.is_reference = !text.empty();
    if (op.name == "LoopCond" || (op.name.ends_with("Switch") && port.name == "pred"))
      port.wrong_type = Code::control_flow;

    const AttributeSchema* counter = op.attribute(number.empty() ? type : number);
    if (counter == nullptr || (number.empty() && !counter->type.is_list)) continue;
    port.kind = PortKind::variadic;
    port.is_homogeneous = !number.empty();
    port.least = static_cast<std::uint32_t>(counter->minimum.value_or(0));
    port.count_attribute = counter->name;
    if (const auto& fallback = counter->fallback)
      port.default_count =
          number.empty() ? fallback->size() : static_cast<std::size_t>(fallback->integers().front());
  }
  return ports;
}

void parse_op_def(std::string_view row, OpDef& op, Store& store) {
  op.name = take_field(row, '|');
  op.since_version = 0;
  const std::string_view inputs = take_field(row, '|');
  const std::string_view outputs = take_field(row, '|');
  for (const std::string_view text : items_in(take_field(row, '|'), ';'))
    op.attributes.push_back(parse_attribute_schema(text, store));
  for (AttributeSchema& attribute : op.attributes) {
    if (attribute.type.kind == AttributeKind::function)
      attribute.may_be_empty = !attribute.is_required || op.name.contains("Xla");
  }
  op.inputs = parse_ports(inputs, op);
  op.outputs = parse_ports(outputs, op);
  op.is_stateful = !take_field(row, '|').empty();
  op.removed_in = number_in<std::int64_t>(take_field(row, '|'));
  op.replacement = row;
}

struct ParsedOps {
  std::mutex mutex;
  std::map<std::string_view, OpDef> by_name;
  Store store;
};

}  // namespace

const OpDef* find_op_def(std::string_view name) {
  // Never freed: a thread may still be analysing while the program exits.
  static ParsedOps& parsed = *new ParsedOps;
  const std::scoped_lock lock(parsed.mutex);
  if (const auto known = parsed.by_name.find(name); known != parsed.by_name.end()) return &known->second;

  const auto* const row = std::ranges::lower_bound(registered_ops, name, {}, name_in_row);
  if (row == registered_ops.end() || name_in_row(*row) != name) return nullptr;
  OpDef& op = parsed.by_name[name_in_row(*row)];
  parse_op_def(*row, op, parsed.store);
  return &op;
}

std::vector<std::string_view> op_names() {
  return {std::from_range, registered_ops | std::views::transform(name_in_row)};
}

std::string_view catalogue_release() { return registered_release; }

const Attribute* value_of(const AttributeSchema& def, std::span<const Attribute> attributes) {
  const Attribute* own = find_attribute(attributes, def.name);
  return own == nullptr && def.fallback ? &*def.fallback : own;
}

std::optional<std::size_t> tensor_count(std::span<const Port> ports, std::span<const Attribute> attributes) {
  std::size_t count = 0;
  for (const Port& port : ports) {
    const auto size = port_size(port, attributes);
    if (!size) return std::nullopt;
    count += *size;
  }
  return count;
}

std::optional<std::size_t> slot_of(std::span<const Port> ports, std::span<const Attribute> attributes,
                                   std::string_view port, std::size_t position) {
  std::size_t first = 0;
  for (const Port& other : ports) {
    const auto size = port_size(other, attributes);
    if (other.name == port)
      return position < size.value_or(most_ports) ? std::optional(first + position) : std::nullopt;
    if (!size) break;
    first += *size;
  }
  return std::nullopt;
}

}  // namespace graphlens::tensorflow
