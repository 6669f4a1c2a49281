#include "core/index/order.h"

#include <algorithm>

#include "core/index/interface.h"
#include "core/support/components.h"

namespace graphlens {

Ordering order_nodes(const Index& index, GraphId graph) {
  const IdRange<NodeId> nodes = index[graph].nodes;
  Ordering ordering;
  ordering.nodes.reserve(nodes.size());
  if (!index[graph].has_back_edges) {
    ordering.nodes.append_range(nodes);
    return ordering;
  }

  Dependencies dependencies;
  for (const NodeId node : nodes) {
    dependencies.add_vertex();
    index.for_each_dependency(node, [&](NodeId before) {
      if (index.role(before) != NodeRole::back_edge) dependencies.add_edge(nodes.position_of(before));
    });
  }
  for_each_component(dependencies, [&](std::span<const std::uint32_t> members, bool is_cycle) {
    if (is_cycle) ordering.cycles.emplace_back();
    for (const std::uint32_t member : members) {
      ordering.nodes.push_back(nodes[member]);
      if (is_cycle) ordering.cycles.back().push_back(nodes[member]);
    }
  });
  std::ranges::sort(ordering.cycles);
  return ordering;
}

IdVector<NodeId, bool> find_needed_nodes(const Index& index) {
  IdVector<NodeId, bool> is_needed(index.nodes().size());
  std::vector<NodeId> pending;
  const auto need = [&](NodeId node) {
    if (!node || is_needed[node]) return;
    is_needed[node] = true;
    pending.push_back(node);
  };
  for (const GraphId graph : index.graphs()) {
    if (index[graph].owner && !is_needed[index[graph].owner]) continue;
    for (const ValueId output : outputs_of(index, graph)) need(output ? index[output].producer : NodeId());
    while (!pending.empty()) {
      const NodeId node = pending.back();
      pending.pop_back();
      index.for_each_dependency(node, need);
    }
  }
  return is_needed;
}

}  // namespace graphlens
