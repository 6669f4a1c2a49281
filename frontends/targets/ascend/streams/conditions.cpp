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
      links_(1),
      of_node_(nodes_.size(), always),
      passed_on_(nodes_.size()) {
  for (const NodeId id : order) {
    const Node& node = index[id];
    const bool passes_on = is_switch(node) || is_copy(node) || op_of(node) == "Identity";
    if (passes_on && !node.inputs.empty())
      passed_on_[nodes_.position_of(id)] = original(index.inputs(id).front());
    if (op_of(node) != "ControlTrigger")
      of_node_[nodes_.position_of(id)] = is_merge(node) ? of_merge(id) : of_plain(id);
  }
}

ValueId Conditions::original(ValueId value) const {
  const NodeId producer = value ? (*index_)[value].producer : NodeId();
  const ValueId earlier = producer ? passed_on_[nodes_.position_of(producer)] : ValueId();
  return earlier ? earlier : value;
}

Condition Conditions::with_branch(Condition condition, NodeId switch_node, std::size_t output) {
  const ValueId predicate = original(index_->inputs(switch_node)[1]);
  const NodeId producer = (*index_)[predicate].producer;
  // A loop that is entered is also left.
  if (output == 0 && producer && op_of((*index_)[producer]) == "LoopCond") return condition;
  const auto [entry, is_new] = branches_.try_emplace(predicate.index());
  if (is_new) entry->second = last_branch_ += 2;
  return combine(condition, extend(always, entry->second + (output == 0 ? 0 : 1)), true);
}

Condition Conditions::extend(Condition rest, std::uint32_t branch) {
  const auto [entry, is_new] = known_.try_emplace((std::uint64_t{rest.index()} << 32U) | branch);
  if (is_new) entry->second = links_.add({rest, branch, links_[rest].size + 1, links_[rest].digest ^ branch});
  return entry->second;
}

Condition Conditions::combine(Condition a, Condition b, bool unites) {
  if (a == always || b == always) return unites ? std::max(a, b) : always;
  std::vector<std::uint32_t> kept;
  while (a != b && a != always && b != always) {
    if (links_[a].branch < links_[b].branch) std::swap(a, b);
    const bool is_in_both = links_[a].branch == links_[b].branch;
    if (is_in_both || unites) kept.push_back(links_[a].branch);
    if (is_in_both) b = links_[b].rest;
    a = links_[a].rest;
  }
  Condition result = unites ? std::max(a, b) : std::min(a, b);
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
  std::vector<Condition> ways;
  for (const ValueId input : index_->inputs(node)) {
    const NodeId producer = input ? (*index_)[input].producer : NodeId();
    if (input && (!producer || index_->role(producer) != NodeRole::back_edge))
      ways.push_back(of_value(input));
  }
  if (ways.empty()) return always;
  Condition common = ways.front();
  for (const Condition way : ways) common = shared(common, way);

  std::unordered_set<std::uint32_t> lone_branches;
  for (const Condition way : ways) {
    if (way == common) return common;
    if (links_[way].size != links_[common].size + 1) continue;
    const std::uint32_t branch = links_[way].digest ^ links_[common].digest;
    if (lone_branches.contains(branch ^ 1U)) return common;
    lone_branches.insert(branch);
  }
  // It may be that no input arrives, so that one does counts as a branch of its own.
  return extend(common, last_branch_ += 2);
}

}  // namespace graphlens::ascend
