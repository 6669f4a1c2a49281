#include "core/index/order.h"
#include "core/passes/generic/list.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

void sort(Rewriter& rewriter, const PassOptions& /*options*/) {
  const Index& index = rewriter.index();
  for (const GraphId graph : index.graphs()) {
    if (index[graph].has_back_edges) rewriter.reorder(graph, order_nodes(index, graph).nodes);
  }
}

}  // namespace

Pass sort_pass() {
  return {
      .name = "sort", .summary = "Put each node after those that it reads", .run = sort, .repeats = false};
}

}  // namespace graphlens
