#include "frontends/targets/ascend/streams/switch_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "core/index/order.h"
#include "core/support/components.h"
#include "frontends/targets/ascend/streams/flow_ops.h"

namespace graphlens::ascend {
namespace {

/// A group's two StreamSwitches, and its Cast, which also stands for its StreamActive.
constexpr std::uint32_t vertices_of_group = 3;

/// Edges that cannot go to a Cast pile up along a chain of Switches, so their number may grow as its square.
constexpr std::size_t most_passed_on = 10'000'000;

Wait wait_for(NodeId node) { return {Wait::Kind::node, node.index()}; }

Wait wait_for_branch(std::uint32_t group, std::size_t output) {
  return {output == 0 ? Wait::Kind::on_false : Wait::Kind::on_true, group};
}

std::int64_t fused_group_number(const Node& node) {
  std::string_view label = text_of(node.attribute("_hccl_fused_group"));
  label.remove_prefix(label.rfind('_') + 1);
  std::int64_t number = 0;
  std::from_chars(label.data(), label.data() + label.size(), number);
  return number;
}

bool copies_a_value(const Index& index, NodeId node) {
  return node && is_copy(index[node]) && !index.inputs(node).empty() && index.inputs(node).front();
}

}  // namespace

SwitchPlan::SwitchPlan(const Index& index, GraphId graph, bool splits_by_fused_group)
    : index_(&index),
      graph_(graph),
      order_(order_nodes(index, graph).nodes),
      conditions_(index, graph, order_) {
  form_groups(splits_by_fused_group);
  find_repeats();
  place_waits();
  // An edge that moves only cuts a path short, so this makes no new cycle.
  if (find_cycles()) place_waits();
}

const SwitchPlan::Member* SwitchPlan::member(NodeId node) const {
  const auto found = members_.find(node.index());
  return found != members_.end() ? &found->second : nullptr;
}

const SwitchPlan::Member* SwitchPlan::giver(ValueId value) const { return member(producer_of(value)); }

ValueId SwitchPlan::source_of(ValueId value) const {
  const Member* from = giver(value);
  return from != nullptr ? from->source : value;
}

void SwitchPlan::form_groups(bool splits_by_fused_group) {
  const Index& index = *index_;
  std::map<std::pair<ValueId, std::int64_t>, std::uint32_t> positions;
  for (const NodeId node : order_) {
    if (!is_switch(index[node])) continue;
    Member entry{.source = source_of(index.inputs(node)[0]), .predicate = source_of(index.inputs(node)[1])};
    while (copies_a_value(index, producer_of(entry.predicate)))
      entry.predicate = source_of(index.inputs(producer_of(entry.predicate)).front());

    for (const ValueId output : index.outputs(node)) {
      if (index[output].reads == 0) continue;
      const std::pair key{entry.predicate, splits_by_fused_group ? fused_group_number(index[node]) : 0};
      const auto [position, is_new] = positions.try_emplace(key, static_cast<std::uint32_t>(groups_.size()));
      if (is_new) groups_.push_back({.predicate = entry.predicate, .common = conditions_.of(node)});
      SwitchGroup& group = groups_[position->second];
      if (!entry.group) group.members.push_back(node);
      entry.group = position->second;
      group.common = conditions_.shared(group.common, conditions_.of(node));
      NodeId& first_user = group.first_user.at(index.outputs(node).position_of(output));
      if (!first_user) first_user = node;
    }
    switches_.push_back(node);
    members_.emplace(node.index(), std::move(entry));
  }
}

void SwitchPlan::find_repeats() {
  // GE tells predicates apart by their nodes here, and by their outputs when it joins.
  std::unordered_map<std::uint32_t, std::size_t> positions;
  std::vector<std::vector<NodeId>> sets;
  for (const NodeId node : switches_) {
    const ValueId predicate = member(node)->predicate;
    const ValueId first = producer_of(predicate) ? index_->outputs(producer_of(predicate))[0] : predicate;
    const auto [position, is_new] = positions.try_emplace(first.index(), sets.size());
    if (is_new) sets.emplace_back();
    sets[position->second].push_back(node);
  }
  std::erase_if(sets, [](const std::vector<NodeId>& set) { return set.size() < 2; });
  repeats_ = find_recurrences(*index_, graph_, order_, sets);
}

void SwitchPlan::pass_on(NodeId from, std::vector<Wait>& waits) const {
  const std::vector<Wait>& own = member(from)->passed_on;
  passed_on_count_ += own.size();
  if (passed_on_count_ > most_passed_on) {
    throw Refusal(
        fmt::format("the Switches would hand over {} control edges on to their readers, which is the limit",
                    most_passed_on),
        from);
  }
  waits.append_range(own);
}

void SwitchPlan::add_read_waits(ValueId value, std::vector<Wait>& waits) const {
  const Member* from = giver(value);
  if (from == nullptr) return;
  waits.push_back(wait_for_branch(*from->group, index_->outputs(producer_of(value)).position_of(value)));
  pass_on(producer_of(value), waits);
}

void SwitchPlan::add_control_waits(NodeId node, NodeId awaited, std::vector<Wait>& waits) const {
  const Member* from = member(awaited);
  if (from == nullptr) {
    waits.push_back(wait_for(awaited));
    return;
  }
  if (from->group) {
    const auto outputs = index_->outputs(awaited);
    const ValueId first_read = outputs[(*index_)[outputs[0]].reads > 0 ? 0 : 1];
    if (std::ranges::contains(index_->inputs(node), first_read)) return;
    waits.push_back({Wait::Kind::active, *from->group});
  } else if (producer_of(from->predicate)) {
    waits.push_back(wait_for(producer_of(from->predicate)));
  }
  if (!from->cast_waits_for_source && producer_of(from->source))
    waits.push_back(wait_for(producer_of(from->source)));
  pass_on(awaited, waits);
}

/// What the Switch waits for by way of its inputs.
std::vector<Wait> SwitchPlan::inherited_waits(NodeId node) const {
  std::vector<Wait> waits;
  add_read_waits(index_->inputs(node)[0], waits);
  for (ValueId predicate = index_->inputs(node)[1];;) {
    add_read_waits(predicate, waits);
    const NodeId copy = producer_of(source_of(predicate));
    if (!copies_a_value(*index_, copy)) return waits;
    for (const NodeId awaited : index_->control_inputs(copy)) {
      if (awaited) add_control_waits(copy, awaited, waits);
    }
    predicate = index_->inputs(copy).front();
  }
}

std::optional<Departure::Cause> SwitchPlan::obstacle(std::uint32_t group, Wait wait) {
  Condition needed =
      wait.kind == Wait::Kind::node ? conditions_.of(NodeId(wait.target)) : groups_[wait.target].common;
  if (wait.kind == Wait::Kind::on_false || wait.kind == Wait::Kind::on_true) {
    needed = conditions_.with_branch(needed, groups_[wait.target].members.front(),
                                     wait.kind == Wait::Kind::on_true ? 1 : 0);
  }
  if (!conditions_.implies(groups_[group].common, needed)) return Departure::Cause::narrower_branch;
  if (!component_of_.empty() &&
      component_of_[vertex_of(wait)] == component_of_[vertex_of({Wait::Kind::active, group})])
    return Departure::Cause::cycle;
  return std::nullopt;
}

void SwitchPlan::place_waits() {
  for (SwitchGroup& group : groups_) group.waits.clear();
  for (const NodeId node : switches_) place_waits(node, members_.at(node.index()));
}

void SwitchPlan::place_waits(NodeId node, Member& entry) {
  entry = {entry.source, entry.predicate, entry.group};
  std::vector<Wait> waits = inherited_waits(node);
  for (const NodeId awaited : index_->control_inputs(node)) {
    if (!awaited) continue;
    const bool is_repeat = entry.group && std::ranges::binary_search(repeats_, Recurrence{node, awaited});
    add_control_waits(node, awaited, is_repeat ? entry.passed_on : waits);
    if (is_repeat) entry.departure = {Departure::Cause::dropped_edge, wait_for(awaited)};
  }

  const auto goes_to_cast = [&](Wait wait) {
    if (!entry.group) return false;
    if (wait.kind != Wait::Kind::node && wait.target == *entry.group) {
      const std::size_t opposite = wait.kind == Wait::Kind::on_true ? 0 : 1;
      const auto outputs = index_->outputs(node);
      if (wait.kind != Wait::Kind::active && opposite < outputs.size() &&
          (*index_)[outputs[opposite]].reads > 0)
        entry.departure = {Departure::Cause::opposite_branch, wait};
      return false;
    }
    const auto cause = obstacle(*entry.group, wait);
    if (cause) entry.departure = {*cause, wait};
    if (!cause) groups_[*entry.group].waits.push_back(wait);
    return !cause;
  };
  // Its readers read the source themselves, so that edge need not be passed on.
  const bool is_flagged = std::ranges::binary_search(repeats_, node, {}, &Recurrence::member);
  const NodeId source = producer_of(entry.source);
  entry.cast_waits_for_source = source && !is_flagged && goes_to_cast(wait_for(source));
  entry.may_lack_source =
      source && !entry.cast_waits_for_source &&
      !conditions_.implies(conditions_.of_value(index_->inputs(node)[1]), conditions_.of(source));
  for (const Wait wait : waits) {
    if (!goes_to_cast(wait)) entry.passed_on.push_back(wait);
  }
  std::ranges::sort(entry.passed_on);
  entry.passed_on.erase(std::ranges::unique(entry.passed_on).begin(), entry.passed_on.end());
}

std::uint32_t SwitchPlan::vertex_of(Wait wait) const {
  const IdRange<NodeId> nodes = (*index_)[graph_].nodes;
  if (wait.kind == Wait::Kind::node) return nodes.position_of(NodeId(wait.target));
  return static_cast<std::uint32_t>(nodes.size()) + wait.target * vertices_of_group +
         std::to_underlying(wait.kind) - 1;
}

bool SwitchPlan::find_cycles() {
  Dependencies lowered;
  const auto add_vertex = [&](std::span<const Wait> waits) {
    lowered.add_vertex();
    for (const Wait wait : waits) {
      if (wait.kind != Wait::Kind::node || index_->role(NodeId(wait.target)) != NodeRole::back_edge)
        lowered.add_edge(vertex_of(wait));
    }
  };
  for (const NodeId node : (*index_)[graph_].nodes) {
    std::vector<Wait> waits;
    for (const ValueId input : index_->inputs(node)) {
      if (const NodeId producer = producer_of(source_of(input))) waits.push_back(wait_for(producer));
      add_read_waits(input, waits);
    }
    for (const NodeId awaited : index_->control_inputs(node)) {
      if (awaited) add_control_waits(node, awaited, waits);
    }
    add_vertex(waits);
  }
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    const std::array cast{Wait{Wait::Kind::active, group}};
    add_vertex(cast);
    add_vertex(cast);
    std::vector<Wait> waits = groups_[group].waits;
    if (const NodeId producer = producer_of(groups_[group].predicate)) waits.push_back(wait_for(producer));
    add_vertex(waits);
  }

  bool has_cycle = false;
  std::vector<std::uint32_t> components(lowered.size());
  for_each_component(lowered, [&](std::span<const std::uint32_t> vertices, bool is_cycle) {
    has_cycle |= is_cycle;
    for (const std::uint32_t vertex : vertices) components[vertex] = vertices.front();
  });
  if (has_cycle) component_of_ = std::move(components);
  return has_cycle;
}

}  // namespace graphlens::ascend
