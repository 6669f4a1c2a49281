#include <algorithm>

#include "core/analysis/interpreter.h"

namespace graphlens {
namespace {

/// Tells the nodes of a graph that are reached, but have a shape fault or wait for one that has.
class FailingNodes {
 public:
  FailingNodes(const Index& index, const FactTables& tables, GraphId graph, std::span<const NodeId> order)
      : index_(index), tables_(tables), nodes_(index[graph].nodes), fates_(nodes_.size(), Fate::runs) {
    if (tables.findings.empty()) return;
    for (const NodeId node : order) fates_[nodes_.position_of(node)] = fate_of(node);
  }

  [[nodiscard]] bool contains(NodeId node) const { return fates_[nodes_.position_of(node)] == Fate::fails; }

 private:
  /// A node shares the worst fate of its inputs; a join, the best.
  enum class Fate : std::uint8_t { runs, fails, ruled_out };

  [[nodiscard]] Branching branching_of(NodeId node) const {
    return index_.model().dialect->branching_of(index_[node]);
  }

  [[nodiscard]] Fate fate_of(ValueId value) const {
    const NodeId producer = value ? index_[value].producer : NodeId();
    if (!producer || !nodes_.contains(producer)) return Fate::runs;
    if (branching_of(producer) == Branching::fork && index_.inputs(producer).size() == 2) {
      const Dim taken = tables_.fact(index_.inputs(producer)[1]).only_element();
      if (taken.is_number() && !taken.is(index_.outputs(producer).position_of(value))) return Fate::ruled_out;
    }
    return fates_[nodes_.position_of(producer)];
  }

  [[nodiscard]] Fate fate_of(NodeId node) const {
    const bool is_join = branching_of(node) == Branching::join;
    Fate fate = is_join ? Fate::ruled_out : Fate::runs;
    for (const ValueId value : index_.inputs(node)) {
      if (index_.is_back_edge(value)) continue;
      fate = is_join ? std::min(fate, fate_of(value)) : std::max(fate, fate_of(value));
    }
    const auto found = tables_.findings.find(node);
    const bool has_fault =
        found != tables_.findings.end() && std::ranges::any_of(found->second, &Finding::stops_run);
    return std::max(fate, has_fault ? Fate::fails : Fate::runs);
  }

  const Index& index_;
  const FactTables& tables_;
  IdRange<NodeId> nodes_;
  std::vector<Fate> fates_;
};

}  // namespace

bool Interpreter::assume_back_edges(const Frame& frame, NodeId node) {
  const auto inputs = index_.inputs(node);
  const auto comes_back = [&](ValueId value) { return index_.is_back_edge(value); };
  if (std::ranges::none_of(inputs, comes_back)) return false;
  // In a sorted graph a back edge closes no loop, and the graph is run only once.
  if (rules_.stated_types_hold || !index_[index_.graph_of(node)].has_back_edges) return true;

  const auto entry = std::ranges::find_if_not(inputs, comes_back);
  const bool is_entered = entry != inputs.end() && *entry && frame.tables.facts[*entry];
  for (const ValueId value : inputs) {
    if (index_.is_back_edge(value) && !carried_.contains(value)) {
      carried_[value] = is_entered ? frame.tables.facts[*entry] : unknown_fact();
    }
  }
  return true;
}

bool Interpreter::widen_back_edges(const Frame& frame, GraphId graph, std::span<const NodeId> order,
                                   bool gives_up) {
  if (carried_.empty()) return false;
  const FailingNodes failing(index_, frame.tables, graph, order);
  bool is_changed = false;
  for (auto& [value, assumed] : carried_) {
    if (index_[value].graph != graph) continue;
    // Nothing comes back from a fault, and going on from one would blur the very shapes that show it.
    const FactPtr& brought = failing.contains(index_[value].producer) ? assumed : frame.tables.facts[value];
    FactPtr widened = share({brought ? common_type(assumed->type, brought->type) : Type()});
    if (same(widened, assumed)) continue;
    assumed = std::move(widened);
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
