#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/query/lookup.h"

// Edges run into and out of subgraphs: from an owner to the readers of its subgraphs' inputs, and from the
// producers of their outputs back to the owner. A call is one node; its function's body is not entered.
namespace graphlens {

struct TracedNode {
  NodeId node;
  /// In edges from the start; negative against the flow of data.
  std::int64_t distance = 0;
};

/// The nodes at most `up` edges before the start or `down` edges after it, the start included, nearest first.
std::vector<TracedNode> neighbourhood(const Index& index, Entity start, std::size_t up, std::size_t down);

/// A shortest path between the two, whichever comes first, in the order in which data flows. Empty if there
/// is none. Distances count from `start`.
std::vector<TracedNode> path_between(const Index& index, Entity start, Entity end);

}  // namespace graphlens
