#include "frontends/ge/writer/encode_attribute.h"

#include <algorithm>
#include <utility>

#include "frontends/ge/dtypes.h"
#include "frontends/ge/message_parts.h"
#include "frontends/ge/stored_kinds.h"

namespace graphlens::ge {
namespace {

void add_items(proto::WireMessage& message, std::uint32_t number, const Attribute& attribute,
               const EncodeItem& encode_item) {
  const bool holds_dtypes = attribute.type.kind == AttributeKind::dtype;
  for (const std::int64_t value : attribute.integers())
    message.add_integer(number, holds_dtypes ? api_number(static_cast<DType>(value)) : value);
  for (const float value : attribute.reals()) message.add_real(number, value);
  for (const std::string_view value : attribute.strings()) message.add_copy(number, value);
  for (const auto row : attribute.integer_lists()) message.add_message(number, encode_shape(row));
  for (const auto row : attribute.real_lists()) {
    proto::WireMessage list;
    for (const float value : row) list.add_real(item_field, value);
    message.add_message(number, std::move(list));
  }
  const std::size_t records =
      attribute.tensors().size() + attribute.descriptions().size() + attribute.groups().size();
  for (std::size_t position = 0; position < records; ++position)
    message.add_message(number, encode_item(position));
}

/// GE has no shapes among attributes, only integers.
proto::WireMessage encode_shapes(const Attribute& attribute) {
  std::vector<std::vector<std::int64_t>> shapes;
  for (const DeclaredType& type : attribute.types()) shapes.push_back(dims_to_write(type));
  const std::vector<std::span<const std::int64_t>> rows(shapes.begin(), shapes.end());
  if (attribute.type.is_list || rows.size() != 1)
    return encode_value({.type = {AttributeKind::integer_list, true}, .values = std::span(rows)});
  return encode_value({.type = {AttributeKind::integer, true}, .values = rows.front()});
}

}  // namespace

proto::WireMessage encode_value(const Attribute& attribute, const EncodeItem& encode_item) {
  if (attribute.type.kind == AttributeKind::shape) return encode_shapes(attribute);
  const AttributeKind kind =
      attribute.type.kind == AttributeKind::function ? AttributeKind::group : attribute.type.kind;
  const auto* stored = std::ranges::find(stored_kinds, kind, &StoredKind::kind);
  proto::WireMessage value;
  proto::WireMessage list;
  if (stored == stored_kinds.end()) {
    if (attribute.type.is_list) value.add_message(value_field::list, std::move(list));
  } else if (stored->list_type == 0) {
    add_items(list, item_field, attribute, encode_item);
    value.add_message(stored->field, std::move(list));
  } else if (attribute.type.is_list) {
    add_items(list, stored->field_in_list, attribute, encode_item);
    list.add_integer(list_field::val_type, stored->list_type);
    value.add_message(value_field::list, std::move(list));
  } else {
    add_items(value, stored->field, attribute, encode_item);
  }
  return value;
}

void add_entry(proto::WireMessage& message, std::uint32_t number, std::string_view key,
               proto::WireMessage value) {
  proto::WireMessage entry;
  entry.add_copy(entry_field::key, key);
  entry.add_message(entry_field::value, std::move(value));
  message.add_message(number, std::move(entry));
}

proto::WireMessage encode_shape(std::span<const std::int64_t> dims) {
  proto::WireMessage shape;
  for (const std::int64_t dim : dims) shape.add_integer(item_field, dim);
  return shape;
}

std::vector<std::int64_t> dims_to_write(const DeclaredType& type) {
  if (!type.has_shape) return {unknown_rank};
  std::vector<std::int64_t> dims;
  dims.reserve(type.dims.size());
  for (const DeclaredDim& dim : type.dims) dims.push_back(dim.size.value_or(unknown_size));
  return dims;
}

}  // namespace graphlens::ge
