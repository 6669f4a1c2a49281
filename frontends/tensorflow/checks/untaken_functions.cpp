#include <algorithm>
#include <unordered_set>

#include "core/ops/dialect.h"
#include "frontends/tensorflow/checks/checks.h"
#include "frontends/tensorflow/ops/control_flow.h"

namespace graphlens::tensorflow {
namespace {

std::vector<const Function*> functions_that_may_run(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  std::vector<const Function*> functions = analysis.functions_of(node);
  if (functions.empty() || index.inputs(node).empty()) return functions;
  const ValueId chooser = index.inputs(node)[0];
  const std::vector<AttributeGroup> branches = branches_of(index[node].op.text(), index[node].attributes);
  const auto taken = taken_branch(analysis.fact(chooser), branches.size());
  if (!taken) return functions;
  const NodeId producer = index[chooser].producer;
  if (!producer || !index.model().dialect->is_literal(index[producer]))
    std::erase_if(functions, [&](const Function* named) { return named->name != branches[*taken].name; });
  return functions;
}

/// Those that nodes name, but only as branches that are never taken, or from within such branches.
std::unordered_set<const Function*> untaken_functions(const Analysis& analysis) {
  const Index& index = analysis.index();
  std::unordered_set<const Function*> untaken;
  for (const NodeId node : index.nodes()) untaken.insert_range(analysis.functions_of(node));
  std::vector<GraphId> pending;
  for (const GraphId graph : index.graphs()) {
    if (!untaken.contains(index[graph].function)) pending.push_back(graph);
  }
  while (!pending.empty()) {
    const GraphId graph = pending.back();
    pending.pop_back();
    for (const NodeId node : index[graph].nodes) {
      for (const Function* function : functions_that_may_run(analysis, node)) {
        if (untaken.erase(function) > 0) pending.push_back(index.body_of(*function));
      }
    }
  }
  return untaken;
}

}  // namespace

void drop_faults_of_untaken_functions(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const auto function_of = [&](const Diagnostic& diagnostic) -> const Function* {
    return is_shape_fault(diagnostic) ? index[index.graph_of(diagnostic.at.node)].function : nullptr;
  };
  if (std::ranges::none_of(found, function_of)) return;
  const auto untaken = untaken_functions(analysis);
  std::erase_if(found,
                [&](const Diagnostic& diagnostic) { return untaken.contains(function_of(diagnostic)); });
}

}  // namespace graphlens::tensorflow
