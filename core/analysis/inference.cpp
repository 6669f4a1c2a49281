#include "core/analysis/inference.h"

#include "core/analysis/interpreter.h"

namespace graphlens {
namespace {

/// A branch that a literal switches off was not ruled out by shapes, and runtimes check it all the same.
bool is_switched_by_literal(const Index& index, NodeId owner) {
  const auto inputs = index.inputs(owner);
  if (inputs.empty() || !inputs.front()) return false;
  const ValueEntry& condition = index[inputs.front()];
  return condition.producer ? index.model().dialect->is_literal(index[condition.producer])
                            : condition.initializer != nullptr;
}

}  // namespace

Inference::Inference(const Index& index, const AnalysisOptions& options)
    : ops(index, options.custom_ops ? std::span(*options.custom_ops) : std::span<const OpSchema>()),
      tables(index),
      states(index.nodes().size()) {}

void infer(const Index& index, const AnalysisOptions& options, const PreviousAnalysis* earlier,
           const Task& task, Inference& result) {
  Interpreter(index, options, earlier, task, result).run();
  for (const GraphId graph : index.graphs()) {
    const bool is_counted = index[graph].function == nullptr;
    for (const NodeId node : index[graph].nodes) {
      result.checked_nodes += is_counted && result.states[node].was_checked ? 1 : 0;
      result.uses_declared_types |= result.states[node].uses_declared_types;
    }
  }
}

SubgraphRunner::Mode reach_of(const Index& index, const FactTables& tables, GraphId graph) {
  using enum SubgraphRunner::Mode;
  SubgraphRunner::Mode reach = certain;
  for (; index[graph].parent; graph = index[graph].parent) {
    if (tables.modes[graph] == untaken && !is_switched_by_literal(index, index[graph].owner)) return untaken;
    if (tables.modes[graph] != certain) reach = conditional;
  }
  return reach;
}

}  // namespace graphlens
