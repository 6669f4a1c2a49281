#include "core/query/lookup.h"

#include "core/index/labels.h"

namespace graphlens {

Entity find_entity(const Index& index, std::string_view name) {
  if (name.empty()) return {};
  if (const NodeId node = name.contains('#') ? node_with_id(index, name) : NodeId()) return {node};
  if (const NodeId node = index.find_node(name)) return {node};
  const ValueId value = index.find_value(name);
  return {value ? index[value].producer : NodeId(), value};
}

std::string reference_to(const Index& index, NodeId node) {
  const std::string_view name = index[node].name.text();
  return find_entity(index, name).node == node ? std::string(name) : id_of(index, node);
}

}  // namespace graphlens
