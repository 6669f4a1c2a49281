#include "core/ir/attribute.h"

#include <array>
#include <type_traits>
#include <utility>

namespace graphlens {

std::string_view format_as(AttributeType type) {
  // In the order of `AttributeKind`.
  static constexpr auto words = std::to_array<std::array<std::string_view, 2>>({
      {"of no type", "an empty list"},
      {"an integer", "a list of integers"},
      {"a float", "a list of floats"},
      {"a string", "a list of strings"},
      {"a tensor", "a list of tensors"},
      {"a sparse tensor", "a list of sparse tensors"},
      {"a graph", "a list of graphs"},
      {"a type", "a list of types"},
      {"a boolean", "a list of booleans"},
      {"a dtype", "a list of dtypes"},
      {"a shape", "a list of shapes"},
      {"a string of bytes", "a list of strings of bytes"},
      {"a function", "a list of functions"},
      {"a group of attributes", "a list of groups of attributes"},
      {"a list of integers", "a list of lists of integers"},
      {"a list of floats", "a list of lists of floats"},
      {"a tensor description", "a list of tensor descriptions"},
  });
  static_assert(words.size() == std::to_underlying(AttributeKind::description) + 1);
  return words[std::to_underlying(type.kind)][type.is_list ? 1 : 0];
}

std::size_t Attribute::size() const {
  return std::visit(
      []<class Held>(const Held& held) -> std::size_t {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return 0;
        } else {
          return held.size();
        }
      },
      values);
}

const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute;
  }
  return nullptr;
}

}  // namespace graphlens
