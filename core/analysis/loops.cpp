#include <algorithm>

#include "core/analysis/interpreter.h"

namespace graphlens {

bool Interpreter::assume_back_edges(const Frame& frame, NodeId node) {
  const auto inputs = index_.inputs(node);
  const auto comes_back = [&](ValueId value) { return is_back_edge(value); };
  if (std::ranges::none_of(inputs, comes_back)) return false;
  // In a sorted graph a back edge closes no loop, and the graph is run only once.
  if (rules_.stated_types_hold || !index_[index_.graph_of(node)].has_back_edges) return true;

  const auto entry = std::ranges::find_if_not(inputs, comes_back);
  const bool is_entered = entry != inputs.end() && *entry && frame.tables.facts[*entry];
  for (const ValueId value : inputs) {
    if (is_back_edge(value) && !carried_.contains(value)) {
      carried_[value] = is_entered ? share({frame.tables.facts[*entry]->type}) : unknown_fact();
    }
  }
  return true;
}

std::vector<bool> Interpreter::failing_nodes(const Frame& frame, GraphId graph,
                                             std::span<const NodeId> order) const {
  const IdRange<NodeId> nodes = index_[graph].nodes;
  std::vector<bool> fails(nodes.size());
  const auto& findings = frame.tables.findings;
  if (findings.empty() || carried_.empty()) return fails;
  const auto never_comes = [&](ValueId value) {
    const NodeId producer = value ? index_[value].producer : NodeId();
    return producer && nodes.contains(producer) && fails[nodes.position_of(producer)];
  };
  for (const NodeId node : order) {
    const auto found = findings.find(node);
    fails[nodes.position_of(node)] =
        (found != findings.end() && std::ranges::any_of(found->second, &Finding::stops_run)) ||
        (std::ranges::any_of(index_.inputs(node), never_comes) &&
         !index_.model().dialect->joins_branches(index_[node]));
  }
  return fails;
}

bool Interpreter::widen_back_edges(const Frame& frame, GraphId graph, std::span<const NodeId> order,
                                   bool gives_up) {
  const std::vector<bool> fails = failing_nodes(frame, graph, order);
  bool is_changed = false;
  for (auto& [value, assumed] : carried_) {
    // Nothing comes back from a fault, and going on from one would blur the very shapes that show it.
    if (index_[value].graph != graph || fails[index_[graph].nodes.position_of(index_[value].producer)])
      continue;
    const FactPtr& brought = frame.tables.facts[value];
    Type type = brought ? common_type(assumed->type, brought->type) : Type();
    if (type == assumed->type) continue;
    assumed = share({std::move(type)});
    is_changed = true;
  }
  if (!is_changed || !gives_up) return is_changed;
  for (auto& [value, assumed] : carried_) {
    if (index_[value].graph == graph) assumed = unknown_fact();
  }
  return true;
}

void Interpreter::forget_back_edges(GraphId graph) {
  std::erase_if(carried_, [&](const auto& entry) { return index_[entry.first].graph == graph; });
}

}  // namespace graphlens
