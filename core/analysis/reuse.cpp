#include "core/analysis/reuse.h"

#include <algorithm>
#include <ranges>

namespace graphlens {
namespace {

bool same_opsets(const std::vector<OpsetImport>& a, const std::vector<OpsetImport>& b) {
  return std::ranges::equal(a, b, [](const OpsetImport& x, const OpsetImport& y) {
    return x.domain == y.domain && x.version == y.version;
  });
}

bool same_function(const Function& a, const Function& b) {
  return a.body == b.body && a.domain == b.domain && a.name == b.name && a.overload == b.overload &&
         a.whole_encoded.data() == b.whole_encoded.data() && same_opsets(a.opsets, b.opsets);
}

}  // namespace

Reuse::Reuse(const Index& index, const AnalysisOptions& options, const MainInputs& inputs,
             const PreviousAnalysis& before, Inference& result)
    : index_(index),
      before_(before),
      result_(result),
      may_assume_(options.allows_assumptions),
      same_surroundings_(
          options.custom_ops == before.options.custom_ops &&
          index.model().dialect == before.index.model().dialect &&
          options.allows_assumptions == before.options.allows_assumptions &&
          result.declaration_use == before.inference.declaration_use &&
          index.model().ir_version == before.index.model().ir_version &&
          same_opsets(index.model().opsets, before.index.model().opsets) &&
          std::ranges::equal(index.model().functions, before.index.model().functions, same_function) &&
          !index.has_ambiguous_outputs() && !before.index.has_ambiguous_outputs()),
      patch_(same_surroundings_ ? index.patch_from(before.index) : nullptr) {
  if (can_inherit()) inherit(inputs);
}

/// A node that reads a later one would see that one's fact from before. Where a name is defined twice,
/// replacing one record can change the fact of another.
bool Reuse::can_inherit() const {
  const auto is_unsorted = [&](GraphId graph) { return index_[graph].has_back_edges; };
  return patch_ != nullptr && index_.redefinitions().empty() &&
         std::ranges::none_of(index_.graphs(), is_unsorted);
}

void Reuse::inherit(const MainInputs& inputs) {
  has_inherited_ = true;
  result_.tables = before_.inference.tables;
  result_.states = before_.inference.states;
  for (const NodeId node : index_.nodes()) result_.states[node].was_checked = false;
  stale_ = patch_->nodes;
  stale_.append_range(inputs.shapes | std::views::keys);
  for (const NodeId node : index_[main_graph].nodes) {
    if (!result_.states[node].is_reusable) stale_.push_back(node);
  }
  std::ranges::sort(stale_);
}

void Reuse::for_each_affected_node(const std::function<void(NodeId)>& run) const {
  const auto has_changed = [&](ValueId value) {
    return value && !same(result_.tables.facts[value], before_.inference.tables.facts[value]);
  };
  // Reads by a subgraph or a graph's output are never counted off, so they lead to the end of the graph.
  std::size_t reads_to_come = 0;
  const auto note = [&](ValueId value) { reads_to_come += has_changed(value) ? index_[value].reads : 0; };
  std::ranges::for_each(index_[main_graph].inputs, note);
  std::ranges::for_each(patch_->initializers, note);

  const IdRange<NodeId> nodes = index_[main_graph].nodes;
  for (NodeId node = nodes[0];; node = NodeId(node.index() + 1)) {
    if (reads_to_come == 0) {
      const auto next = std::ranges::lower_bound(stale_, node);
      if (next == stale_.end()) return;
      node = *next;
    }
    if (!nodes.contains(node)) return;
    run(node);
    reads_to_come -= static_cast<std::size_t>(std::ranges::count_if(index_.inputs(node), has_changed));
    std::ranges::for_each(index_.outputs(node), note);
  }
}

bool Reuse::take_over(NodeId node) {
  const Node& record = index_[node];
  // After a small edit, nearly every node is decided here, without a look at its record.
  if (patch_ != nullptr && &record == &before_.index[node]) {
    const auto is_as_before = [&](std::span<const ValueId> values) { return same_facts(values, values); };
    if (!before_.inference.states[node].is_reusable || !is_as_before(index_.inputs(node)) ||
        !is_as_before(index_.captures(node)))
      return false;
    copy_node(node, node);
    return true;
  }
  const NodeId then = before_.index.find(record);
  if (!then || index_.model().dialect != before_.index.model().dialect ||
      !before_.inference.states[then].is_reusable)
    return false;

  if (before_.options.allows_assumptions != may_assume_ &&
      (may_assume_ || before_.inference.states[then].assumes_nonempty))
    return false;
  const ResolvedOp& op = result_.ops[node];
  const ResolvedOp& op_then = before_.inference.ops[then];
  if (op.schema != op_then.schema || op.schema_is_guess() != op_then.schema_is_guess() ||
      (op.callee == nullptr) != (op_then.callee == nullptr)) {
    return false;
  }
  if (!same_facts(index_.inputs(node), before_.index.inputs(then)) || !same_outputs(node, then)) return false;
  if ((record.has_subgraphs || record.names_functions || op.callee != nullptr) &&
      (!same_surroundings_ || !same_captures(node, then)))
    return false;

  copy_node(node, then);
  return true;
}

const FactPtr* Reuse::fact_of_initializer(ValueId value) const {
  if (!before_.index.values().contains(value)) return nullptr;
  const ValueEntry& then = before_.index[value];
  const bool is_same = then.initializer == index_[value].initializer && then.kind == ValueKind::initializer &&
                       !then.is_ambiguous;
  return is_same ? &before_.inference.tables.facts[value] : nullptr;
}

bool Reuse::same_facts(std::span<const ValueId> now, std::span<const ValueId> then) const {
  for (std::size_t i = 0; i < now.size(); ++i) {
    const FactPtr& is = now[i] ? result_.tables.facts[now[i]] : unknown_fact();
    const FactPtr& was = then[i] ? before_.inference.tables.facts[then[i]] : unknown_fact();
    if (!same(is, was)) return false;
  }
  return true;
}

bool Reuse::same_outputs(NodeId now, NodeId then) const {
  const IdRange<ValueId> outputs = index_.outputs(now);
  const IdRange<ValueId> outputs_then = before_.index.outputs(then);
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    const ValueEntry& value = index_[outputs[slot]];
    if (value.is_ambiguous || value.declaration != before_.index[outputs_then[slot]].declaration)
      return false;
    if (value.declaration != nullptr && result_.declaration_use != before_.inference.declaration_use)
      return false;
  }
  return true;
}

bool Reuse::same_captures(NodeId now, NodeId then) const {
  const auto captures = index_.captures(now);
  const auto captures_then = before_.index.captures(then);
  return std::ranges::equal(captures, captures_then,
                            [&](ValueId a, ValueId b) { return index_[a].name == before_.index[b].name; }) &&
         same_facts(captures, captures_then);
}

void Reuse::copy_node(NodeId now, NodeId then) {
  const Inference& old = before_.inference;
  const IdRange<ValueId> outputs = index_.outputs(now);
  const IdRange<ValueId> outputs_then = before_.index.outputs(then);
  for (std::size_t slot = 0; slot < outputs.size(); ++slot)
    result_.tables.facts.set(outputs[slot], old.tables.facts[outputs_then[slot]]);

  Inference::NodeState& state = result_.states[now];
  if (state.has_findings) result_.tables.findings.erase(now);
  if (state.has_requirements) result_.tables.requirements.erase(now);
  const bool was_checked = state.was_checked;
  state = old.states[then];
  state.was_checked = was_checked;
  if (state.has_findings) result_.tables.findings[now] = old.tables.findings.at(then);

  if (state.has_requirements) result_.tables.requirements[now] = old.tables.requirements.at(then);
  const auto subgraphs = index_.subgraphs(now);
  for (std::size_t i = 0; i < subgraphs.size(); ++i)
    copy_graph(subgraphs[i], before_.index.subgraphs(then)[i]);
}

void Reuse::copy_graph(GraphId now, GraphId then) {
  const GraphEntry& graph = index_[now];
  const GraphEntry& graph_then = before_.index[then];
  result_.tables.modes[now] = before_.inference.tables.modes[then];
  result_.tables.guards[now] = before_.inference.tables.guards[then];
  for (std::size_t i = 0; i < graph.values.size() && !index_[graph.values[i]].producer; ++i) {
    result_.tables.facts.set(graph.values[i], before_.inference.tables.facts[graph_then.values[i]]);
  }
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) copy_node(graph.nodes[i], graph_then.nodes[i]);
}

}  // namespace graphlens
