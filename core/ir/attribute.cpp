#include "core/ir/attribute.h"

#include <utility>

namespace graphlens {

std::string_view format_as(AttributeType type) {
  switch (type.kind) {
    case AttributeKind::undefined: return "of no type";
    case AttributeKind::integer: return type.is_list ? "a list of integers" : "an integer";
    case AttributeKind::real: return type.is_list ? "a list of floats" : "a float";
    case AttributeKind::string: return type.is_list ? "a list of strings" : "a string";
    case AttributeKind::tensor: return type.is_list ? "a list of tensors" : "a tensor";
    case AttributeKind::sparse_tensor: return type.is_list ? "a list of sparse tensors" : "a sparse tensor";
    case AttributeKind::graph: return type.is_list ? "a list of graphs" : "a graph";
    case AttributeKind::type: return type.is_list ? "a list of types" : "a type";
  }
  std::unreachable();
}

const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute;
  }
  return nullptr;
}

}  // namespace graphlens
