#pragma once

#include <span>
#include <vector>

#include "core/index/index.h"

namespace graphlens::ascend {

/// A data or control edge from `before` to `member`, where `before` depends on another member of the same
/// set.
struct DownstreamEdge {
  NodeId member;
  NodeId before;

  auto operator<=>(const DownstreamEdge&) const = default;
};

/// Finds all such edges for sets of nodes of one graph, whose topological order is `order`. Loops' back edges
/// are ignored, as GE has removed them by then. The result is sorted.
std::vector<DownstreamEdge> find_downstream_edges(const Index& index, GraphId graph,
                                                  std::span<const NodeId> order,
                                                  std::span<const std::vector<NodeId>> sets);

}  // namespace graphlens::ascend
