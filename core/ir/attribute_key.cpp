#include "core/ir/attribute_key.h"

#include <array>
#include <utility>

#include "core/ir/description.h"

namespace graphlens {
namespace {

template <class Item>
void append_items(std::string& key, std::span<const Item> items) {
  const std::size_t count = items.size();
  key.append(reinterpret_cast<const char*>(&count), sizeof count);
  key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

void append_text(std::string& key, std::string_view text) { append_items(key, std::span(text)); }

void append_numbers(std::string& key, std::initializer_list<std::int64_t> numbers) {
  append_items(key, std::span(numbers.begin(), numbers.size()));
}

void append_type(std::string& key, const DeclaredType& type) {
  append_numbers(key, {std::to_underlying(type.kind), std::to_underlying(type.dtype),
                       type.has_shape ? std::ssize(type.dims) : -1, type.element != nullptr ? 1 : 0});
  for (const DeclaredDim& dim : type.dims) {
    append_numbers(key, {dim.size.value_or(-1)});
    append_text(key, dim.symbol.text());
  }
  append_text(key, type.layout.text());
  if (type.element != nullptr) append_type(key, *type.element);
}

}  // namespace

bool append_key(std::string& key, const Attribute& attribute) {
  append_numbers(key, {std::to_underlying(attribute.type.kind), attribute.type.is_list ? 1 : 0,
                       static_cast<std::int64_t>(attribute.size())});
  append_text(key, attribute.reference.text());
  append_items(key, attribute.integers());
  append_items(key, attribute.reals());
  for (const std::string_view text : attribute.strings()) append_text(key, text);
  for (const DeclaredType& type : attribute.types()) append_type(key, type);
  for (const auto list : attribute.integer_lists()) append_items(key, list);
  for (const auto list : attribute.real_lists()) append_items(key, list);
  for (const Declaration& description : attribute.descriptions()) append_key(key, description);
  bool is_whole = attribute.tensors().empty() && attribute.graphs().empty();
  for (const AttributeGroup& group : attribute.groups()) {
    append_text(key, group.name.text());
    append_numbers(key, {std::ssize(group.attributes)});
    for (const Attribute& member : group.attributes) {
      append_text(key, member.name.text());
      is_whole &= append_key(key, member);
    }
  }
  return is_whole;
}

void append_key(std::string& key, const Declaration& port) {
  static constexpr TensorDescription undescribed;
  const TensorDescription& description = port.description != nullptr ? *port.description : undescribed;
  append_type(key, port.type);
  append_type(key, description.origin);
  append_items(key, description.shape_range);
  append_items(key, description.origin_shape_range);
}

}  // namespace graphlens
