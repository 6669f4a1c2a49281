#pragma once

#include <span>
#include <vector>

#include "core/index/index.h"

namespace graphlens::ascend {

/// `before` feeds `member`, or is awaited by it, and itself lies downstream of a member of the same set.
struct Recurrence {
  NodeId member;
  NodeId before;

  auto operator<=>(const Recurrence&) const = default;
};

/// For sets of nodes of one graph. `order` has its nodes, each after those that it depends on. Back edges do
/// not count: GE has cut them by then. The result is sorted.
std::vector<Recurrence> find_recurrences(const Index& index, GraphId graph, std::span<const NodeId> order,
                                         std::span<const std::vector<NodeId>> sets);

}  // namespace graphlens::ascend
