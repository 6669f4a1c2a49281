#include "core/query/summary.h"

namespace graphlens {

ModelSummary summarise_model(const Index& index) {
  ModelSummary summary;
  std::map<std::string_view, std::size_t> ops;
  for (const GraphId graph : index.graphs()) {
    if (index[graph].function != nullptr && !index[graph].function->is_detached_graph) continue;
    if (graph != main_graph) ++summary.subgraphs;
    summary.nodes += index[graph].nodes.size();
    for (const NodeId node : index[graph].nodes) ++ops[index[node].op.text()];
  }
  for (const auto& [op, count] : ops) summary.ops.emplace(op, count);
  return summary;
}

}  // namespace graphlens
