#pragma once

#include <vector>

#include "core/index/index.h"

namespace graphlens {

struct Ordering {
  /// Every node after those that it depends on, and as near to file order as that allows.
  /// The nodes of a cycle stand together. What a loop's next iteration depends on does not count.
  std::vector<NodeId> nodes;
  /// Each largest set of nodes that all depend on each other, in file order.
  std::vector<std::vector<NodeId>> cycles;
};

Ordering order_nodes(const Index& index, GraphId graph);

/// Whether the outputs of its graph depend on the node, and the graph's owner, if it has one, is needed too.
IdVector<NodeId, bool> find_needed_nodes(const Index& index);

}  // namespace graphlens
