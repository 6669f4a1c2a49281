#include "frontends/tensorflow/ops/catalogue.h"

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

AttrDef parse_attr_def(std::string_view text, Store& store) {
  AttrDef def{.is_required = std::ranges::count(text, ':') == 3};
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
  if (!def.is_required) def.fallback = {.type = def.type, .values = default_values(def.type, text, store)};
  return def;
}

std::vector<ArgDef> parse_arg_defs(std::string_view list, const OpDef& op) {
  std::vector<ArgDef> ports;
  for (std::string_view text : items_in(list, ';')) {
    ArgDef& port = ports.emplace_back(take_field(text, ':'));
    const std::string_view type = take_field(text, ':');
    port.type_attribute = op.attribute(type);
    port.dtype = dtype_of(number_in<int>(type));
    port.number_attribute = op.attribute(take_field(text, ':'));
    port.is_reference = !text.empty();
  }
  return ports;
}

/// In place, since ports point at their op's attributes.
void parse_op_def(std::string_view row, OpDef& op, Store& store) {
  op.name = take_field(row, '|');
  const std::string_view inputs = take_field(row, '|');
  const std::string_view outputs = take_field(row, '|');
  for (const std::string_view text : items_in(take_field(row, '|'), ';'))
    op.attributes.push_back(parse_attr_def(text, store));
  op.inputs = parse_arg_defs(inputs, op);
  op.outputs = parse_arg_defs(outputs, op);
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

const AttrDef* OpDef::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &AttrDef::name);
  return found != attributes.end() ? &*found : nullptr;
}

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

const Attribute* value_of(const AttrDef& def, std::span<const Attribute> attributes) {
  const Attribute* own = find_attribute(attributes, def.name);
  return own == nullptr && def.fallback ? &*def.fallback : own;
}

std::optional<std::size_t> port_size(const ArgDef& port, std::span<const Attribute> attributes) {
  if (!port.is_list()) return 1;
  const AttrDef& def = port.number_attribute != nullptr ? *port.number_attribute : *port.type_attribute;
  const Attribute* value = value_of(def, attributes);
  if (value == nullptr || !value->reference.empty()) return std::nullopt;
  if (def.type.is_list && value->size() == 0) return 0;
  if (value->type != def.type || value->integers().empty()) return std::nullopt;
  const std::size_t size =
      def.type.is_list ? value->size() : static_cast<std::size_t>(value->integers().front());
  return size <= most_ports ? std::optional(size) : std::nullopt;
}

std::optional<std::size_t> tensor_count(std::span<const ArgDef> ports,
                                        std::span<const Attribute> attributes) {
  std::size_t count = 0;
  for (const ArgDef& port : ports) {
    const auto size = port_size(port, attributes);
    if (!size) return std::nullopt;
    count += *size;
  }
  return count;
}

PortPlace place_of(std::span<const ArgDef> ports, std::span<const Attribute> attributes, std::size_t slot) {
  for (const ArgDef& port : ports) {
    const auto size = port_size(port, attributes);
    if (!size) return &port == &ports.back() ? PortPlace{&port, slot} : PortPlace();
    if (slot < *size) return {&port, slot};
    slot -= *size;
  }
  return {};
}

std::optional<std::size_t> slot_of(std::span<const ArgDef> ports, std::span<const Attribute> attributes,
                                   std::string_view port, std::size_t position) {
  std::size_t first = 0;
  for (const ArgDef& other : ports) {
    const auto size = port_size(other, attributes);
    if (other.name == port)
      return position < size.value_or(most_ports) ? std::optional(first + position) : std::nullopt;
    if (!size) break;
    first += *size;
  }
  return std::nullopt;
}

}  // namespace graphlens::tensorflow
