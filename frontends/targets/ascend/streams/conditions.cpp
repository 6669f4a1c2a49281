#include "frontends/targets/ascend/streams/conditions.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "frontends/targets/ascend/streams/flow_ops.h"

namespace graphlens::ascend {
namespace {

constexpr Condition always{0};

}  // namespace

Conditions::Conditions(const Index& index, GraphId graph, std::span<const NodeId> order)
    : index_(&index),
      nodes_(index[graph].nodes),
      entries_(1),
      of_node_(nodes_.size(), always),
      forwarded_from_(nodes_.size()) {
  for (const NodeId id : order) {
    const Node& node = index[id];
    const bool passes_on = is_switch(node) || is_copy(node) || op_of(node) == "Identity";
    if (passes_on && !node.inputs.empty())
      forwarded_from_[nodes_.position_of(id)] = original(index.inputs(id).front());
    if (op_of(node) != "ControlTrigger")
      of_node_[nodes_.position_of(id)] = is_merge(node) ? of_merge(id) : of_plain(id);
  }
}

ValueId Conditions::original(ValueId value) const {
  const NodeId producer = value ? (*index_)[value].producer : NodeId();
  const ValueId earlier = producer ? forwarded_from_[nodes_.position_of(producer)] : ValueId();
  return earlier ? earlier : value;
}

Condition Conditions::with_branch(Condition condition, NodeId switch_node, std::size_t output) {
  const ValueId predicate = original(index_->inputs(switch_node)[1]);
  const NodeId producer = (*index_)[predicate].producer;
  // Every loop is taken to end, so its exit adds no condition.
  if (output == 0 && producer && op_of((*index_)[producer]) == "LoopCond") return condition;
  const auto [entry, is_new] = branches_.try_emplace(predicate.index());
  if (is_new) entry->second = last_branch_ += 2;
  return combine(condition, extend(always, entry->second + (output == 0 ? 0 : 1)), true);
}

Condition Conditions::extend(Condition rest, std::uint32_t branch) {
  const auto [entry, is_new] = known_.try_emplace((std::uint64_t{rest.index()} << 32U) | branch);
  if (is_new)
    entry->second =
        entries_.add({rest, branch, entries_[rest].size + 1, entries_[rest].branches_xor ^ branch});
  return entry->second;
}

Condition Conditions::combine(Condition a, Condition b, bool is_union) {
  if (a == always || b == always) return is_union ? std::max(a, b) : always;
  std::vector<std::uint32_t> kept;
  while (a != b && a != always && b != always) {
    if (entries_[a].branch < entries_[b].branch) std::swap(a, b);
    const bool is_in_both = entries_[a].branch == entries_[b].branch;
    if (is_in_both || is_union) kept.push_back(entries_[a].branch);
    if (is_in_both) b = entries_[b].rest;
    a = entries_[a].rest;
  }
  Condition result = is_union ? std::max(a, b) : std::min(a, b);
  for (const std::uint32_t branch : std::views::reverse(kept)) result = extend(result, branch);
  return result;
}

Condition Conditions::of_value(ValueId value) {
  const NodeId producer = value ? (*index_)[value].producer : NodeId();
  if (!producer) return always;
  if (!is_switch((*index_)[producer])) return of(producer);
  return with_branch(of(producer), producer, index_->outputs(producer).position_of(value));
}

Condition Conditions::of_plain(NodeId node) {
  Condition condition = always;
  for (const ValueId input : index_->inputs(node)) condition = combine(condition, of_value(input), true);
  for (const NodeId awaited : index_->control_inputs(node)) {
    if (awaited) condition = combine(condition, of(awaited), true);
  }
  return condition;
}

Condition Conditions::of_merge(NodeId node) {
  std::vector<Condition> of_inputs;
  for (const ValueId input : index_->inputs(node)) {
    const NodeId producer = input ? (*index_)[input].producer : NodeId();
    if (input && (!producer || index_->role(producer) != NodeRole::back_edge))
      of_inputs.push_back(of_value(input));
  }
  if (of_inputs.empty()) return always;
  Condition common = of_inputs.front();
  for (const Condition of_input : of_inputs) common = shared(common, of_input);

  std::unordered_set<std::uint32_t> extra_branches;
  for (const Condition of_input : of_inputs) {
    if (of_input == common) return common;
    if (entries_[of_input].size != entries_[common].size + 1) continue;
    const std::uint32_t branch = entries_[of_input].branches_xor ^ entries_[common].branches_xor;
    if (extra_branches.contains(branch ^ 1U)) return common;
    extra_branches.insert(branch);
  }
  // The inputs do not cover both branches of any predicate, so the Merge may not run. That gets a new branch
  // number.
  return extend(common, last_branch_ += 2);
}

}  // namespace graphlens::ascend
