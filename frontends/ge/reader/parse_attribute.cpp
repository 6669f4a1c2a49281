#include <algorithm>

#include "frontends/ge/dtypes.h"
#include "frontends/ge/reader/record_parser.h"

namespace graphlens::ge {
namespace {

template <class Parse>
auto parse_each(Store& store, std::string_view message, std::uint32_t number, Parse parse) {
  std::vector<decltype(parse(message))> values;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.tag == proto::bytes_tag(number)) values.push_back(parse(field.content));
  }
  return store.copy(values);
}

proto::WireType wire_type_of(AttributeKind kind) {
  if (kind == AttributeKind::real) return proto::WireType::fixed32;
  const bool is_number =
      kind == AttributeKind::integer || kind == AttributeKind::boolean || kind == AttributeKind::dtype;
  return is_number ? proto::WireType::varint : proto::WireType::bytes;
}

}  // namespace

std::vector<Attribute> RecordParser::parse_attributes(std::string_view message, std::uint32_t number) {
  proto::require_nesting_within_limit(++depth_);
  std::vector<Attribute> attributes;
  for (const proto::Field& field : proto::Fields(message)) {
    if (field.tag != proto::bytes_tag(number)) continue;
    const std::string_view value = proto::bytes_in(field.content, entry_field::value);
    Attribute& attribute = attributes.emplace_back(parse_value(value));
    attribute.name = store_.intern(proto::bytes_in(field.content, entry_field::key));
    attribute.encoded = value;
  }
  --depth_;
  // The last of a key wins.
  std::ranges::reverse(attributes);
  std::ranges::stable_sort(attributes, {}, [](const Attribute& attribute) { return attribute.name.text(); });
  attributes.erase(std::ranges::unique(attributes, {}, &Attribute::name).begin(), attributes.end());
  return attributes;
}

Attribute RecordParser::parse_value(std::string_view bytes) {
  Attribute attribute;
  for (const proto::Field& field : proto::Fields(bytes)) {
    if (field.tag == proto::bytes_tag(value_field::list)) attribute = parse_list(field.content);
    const auto* stored = std::ranges::find(stored_kinds, field.number(), &StoredKind::field);
    if (stored == stored_kinds.end() || field.tag != proto::tag_of(stored->field, wire_type_of(stored->kind)))
      continue;
    const bool is_list =
        stored->kind == AttributeKind::integer_list || stored->kind == AttributeKind::real_list;
    attribute.type = {stored->kind, is_list};
    attribute.values = is_list ? parse_values(stored->kind, field.content, item_field)
                               : parse_values(stored->kind, field.whole, stored->field);
  }
  return attribute;
}

Attribute RecordParser::parse_list(std::string_view bytes) {
  // What it holds says more than its stated type, which GE itself leaves out of some lists.
  const StoredKind* by_content = stored_kinds.end();
  const StoredKind* by_type = stored_kinds.end();
  for (const proto::Field& field : proto::Fields(bytes)) {
    if (field.tag == proto::varint_tag(list_field::val_type) && field.value != 0) {
      by_type = std::ranges::find(stored_kinds, field.integer(), &StoredKind::list_type);
    } else if (by_content == stored_kinds.end()) {
      by_content = std::ranges::find(stored_kinds, field.number(), &StoredKind::field_in_list);
    }
  }
  const StoredKind* stored = by_content != stored_kinds.end() ? by_content : by_type;
  if (stored == stored_kinds.end()) return {.type = {.is_list = true}};
  return {.type = {stored->kind, true}, .values = parse_values(stored->kind, bytes, stored->field_in_list)};
}

Attribute::Values RecordParser::parse_values(AttributeKind kind, std::string_view message,
                                             std::uint32_t number) {
  const auto each = [&](auto parse) { return parse_each(store_, message, number, parse); };
  switch (kind) {
    case AttributeKind::integer:
    case AttributeKind::boolean: return store_.copy(integers_in(message, number));
    case AttributeKind::real: return store_.copy(reals_in(message, number));
    case AttributeKind::dtype: {
      std::vector<std::int64_t> values = integers_in(message, number);
      for (std::int64_t& value : values) value = static_cast<std::int64_t>(dtype_of_api(value));
      return store_.copy(values);
    }
    case AttributeKind::integer_list:
      return each([&](std::string_view list) { return store_.copy(integers_in(list, item_field)); });
    case AttributeKind::real_list:
      return each([&](std::string_view list) { return store_.copy(reals_in(list, item_field)); });
    case AttributeKind::tensor: return each([&](std::string_view bytes) { return parse_tensor(bytes); });
    case AttributeKind::group:
      return each([&](std::string_view bytes) {
        return AttributeGroup{store_.intern(proto::bytes_in(bytes, group_field::name)),
                              store_.copy(parse_attributes(bytes, group_field::attr))};
      });
    case AttributeKind::description:
      return each([&](std::string_view bytes) {
        TensorDescription description;
        Declaration declaration = parse_descriptor(bytes, description);
        declaration.description = store_.add(description);
        return declaration;
      });
    default: return each([](std::string_view bytes) { return bytes; });
  }
}

}  // namespace graphlens::ge
