#include "core/analysis/inference.h"

#include "core/analysis/interpreter.h"

namespace graphlens {
namespace {

/// If the input shapes rule out a branch, shape errors in it are not reported. If a constant condition rules
/// it out, they are, because runtimes still check that branch.
bool is_switched_by_literal(const Index& index, NodeId owner) {
  const auto inputs = index.inputs(owner);
  if (inputs.size() != 1 || !inputs.front()) return false;
  const ValueEntry& condition = index[inputs.front()];
  return condition.producer ? index.model().dialect->is_literal(index[condition.producer])
                            : condition.initializer != nullptr;
}

}  // namespace

Inference::Inference(const Index& index, const AnalysisOptions& options, const Inference* earlier)
    : ops(index, options.custom_ops ? std::span(*options.custom_ops) : std::span<const OpSchema>(),
          earlier != nullptr ? &earlier->ops : nullptr),
      tables(index),
      states(index.nodes().size()) {}

void infer(const Index& index, const AnalysisOptions& options, const PreviousAnalysis* earlier,
           const Task& task, Inference& result) {
  Interpreter(index, options, earlier, task, result).run();
  // In locals, which the compiler can keep in registers.
  std::size_t checked = 0;
  bool has_filled_in_types = false;
  bool assumes_nonempty = false;
  for (const GraphId graph : index.graphs()) {
    const bool is_counted = index[graph].function == nullptr;
    for (const NodeId node : index[graph].nodes) {
      const Inference::NodeState state = result.states[node];
      checked += is_counted && state.was_checked ? 1 : 0;
      has_filled_in_types |= state.uses_declared_types;
      assumes_nonempty |= state.assumes_nonempty;
    }
  }
  result.checked_nodes = checked;
  result.has_filled_in_types = has_filled_in_types;
  result.uses_declared_types |= has_filled_in_types || assumes_nonempty;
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

std::optional<Requirement> with_guards(const Index& index, const FactTables& tables, GraphId graph,
                                       Requirement requirement) {
  for (; index[graph].parent; graph = index[graph].parent) {
    if (tables.guards[graph].is(0)) return std::nullopt;
    requirement.guard_by(tables.guards[graph]);
  }
  return requirement;
}

}  // namespace graphlens
