#pragma once

#include <cstddef>
#include <vector>

#include "core/ir/model.h"

namespace graphlens::ge {

/// A graph of the file's flat list, and the one of its name in the revision before, or null.
struct ListedGraph {
  Graph graph;
  const Graph* before = nullptr;
};

/// Makes the first graph the model's main one, and hangs each other one on the first node that names it.
/// Those that none names become detached graphs. Returns their positions in `listed`, in the order of
/// `GraphId`.
std::vector<std::size_t> nest_graphs(std::vector<ListedGraph> listed, Model& model);

}  // namespace graphlens::ge
