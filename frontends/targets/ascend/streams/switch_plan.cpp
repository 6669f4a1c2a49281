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

/// In the search for cycles, a group is its two StreamSwitches, and one vertex for its Cast and StreamActive.
constexpr std::uint32_t vertices_of_group = 3;

/// Edges that cannot go to a Cast pile up along a chain of Switches, so their number may grow as its square.
constexpr std::size_t most_reader_controls = 10'000'000;

ControlInput control_from(NodeId node) { return {ControlInput::Kind::node, node.index()}; }

ControlInput control_from_branch(std::uint32_t group, std::size_t output) {
  return {output == 0 ? ControlInput::Kind::on_false : ControlInput::Kind::on_true, group};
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
  find_nested_switches();
  place_controls();
  // The first placement shows which edges create cycles, and the second moves those to the readers. That only
  // shortens paths, so it creates no new cycle.
  if (find_cycles()) place_controls();
}

const SwitchPlan::SwitchInfo* SwitchPlan::member(NodeId node) const {
  const auto found = members_.find(node.index());
  return found != members_.end() ? &found->second : nullptr;
}

const SwitchPlan::SwitchInfo* SwitchPlan::switch_of(ValueId value) const {
  return member(producer_of(value));
}

ValueId SwitchPlan::source_of(ValueId value) const {
  const SwitchInfo* from = switch_of(value);
  return from != nullptr ? from->source : value;
}

void SwitchPlan::form_groups(bool splits_by_fused_group) {
  const Index& index = *index_;
  std::map<std::pair<ValueId, std::int64_t>, std::uint32_t> positions;
  for (const NodeId node : order_) {
    if (!is_switch(index[node])) continue;
    SwitchInfo entry{.source = source_of(index.inputs(node)[0]),
                     .predicate = source_of(index.inputs(node)[1])};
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
      NodeId& first_switch = group.first_switch.at(index.outputs(node).position_of(output));
      if (!first_switch) first_switch = node;
    }
    switches_.push_back(node);
    members_.emplace(node.index(), std::move(entry));
  }
}

void SwitchPlan::find_nested_switches() {
  // For this search GE identifies a predicate by its node, though it forms groups by the node's output.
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
  nested_ = find_downstream_edges(*index_, graph_, order_, sets);
}

void SwitchPlan::add_reader_controls(NodeId from, std::vector<ControlInput>& control_inputs) const {
  const std::vector<ControlInput>& own = member(from)->reader_controls;
  reader_control_count_ += own.size();
  if (reader_control_count_ > most_reader_controls) {
    throw Refusal(
        fmt::format("the Switches would hand over {} control edges on to their readers, which is the limit",
                    most_reader_controls),
        from);
  }
  control_inputs.append_range(own);
}

void SwitchPlan::add_controls_for_read(ValueId value, std::vector<ControlInput>& control_inputs) const {
  const SwitchInfo* from = switch_of(value);
  if (from == nullptr) return;
  control_inputs.push_back(
      control_from_branch(*from->group, index_->outputs(producer_of(value)).position_of(value)));
  add_reader_controls(producer_of(value), control_inputs);
}

void SwitchPlan::add_controls_for_edge(NodeId node, NodeId awaited,
                                       std::vector<ControlInput>& control_inputs) const {
  const SwitchInfo* from = member(awaited);
  if (from == nullptr) {
    control_inputs.push_back(control_from(awaited));
    return;
  }
  if (from->group) {
    const auto outputs = index_->outputs(awaited);
    const ValueId first_read = outputs[(*index_)[outputs[0]].reads > 0 ? 0 : 1];
    if (std::ranges::contains(index_->inputs(node), first_read)) return;
    control_inputs.push_back({ControlInput::Kind::active, *from->group});
  } else if (producer_of(from->predicate)) {
    control_inputs.push_back(control_from(producer_of(from->predicate)));
  }
  if (!from->cast_waits_for_source && producer_of(from->source))
    control_inputs.push_back(control_from(producer_of(from->source)));
  add_reader_controls(awaited, control_inputs);
}

/// The control inputs that the Switch gets because its data or its predicate comes from another Switch.
std::vector<ControlInput> SwitchPlan::controls_from_inputs(NodeId node) const {
  std::vector<ControlInput> control_inputs;
  add_controls_for_read(index_->inputs(node)[0], control_inputs);
  for (ValueId predicate = index_->inputs(node)[1];;) {
    add_controls_for_read(predicate, control_inputs);
    const NodeId copy = producer_of(source_of(predicate));
    if (!copies_a_value(*index_, copy)) return control_inputs;
    for (const NodeId awaited : index_->control_inputs(copy)) {
      if (awaited) add_controls_for_edge(copy, awaited, control_inputs);
    }
    predicate = index_->inputs(copy).front();
  }
}

std::optional<Deviation::Cause> SwitchPlan::obstacle(std::uint32_t group, ControlInput control) {
  Condition needed = control.kind == ControlInput::Kind::node ? conditions_.of(NodeId(control.target))
                                                              : groups_[control.target].common;
  if (control.kind == ControlInput::Kind::on_false || control.kind == ControlInput::Kind::on_true) {
    needed = conditions_.with_branch(needed, groups_[control.target].members.front(),
                                     control.kind == ControlInput::Kind::on_true ? 1 : 0);
  }
  if (!conditions_.implies(groups_[group].common, needed)) return Deviation::Cause::narrower_branch;
  if (!component_of_.empty() &&
      component_of_[vertex_of(control)] == component_of_[vertex_of({ControlInput::Kind::active, group})])
    return Deviation::Cause::cycle;
  return std::nullopt;
}

void SwitchPlan::place_controls() {
  for (SwitchGroup& group : groups_) group.control_inputs.clear();
  for (const NodeId node : switches_) place_controls(node, members_.at(node.index()));
}

void SwitchPlan::place_controls(NodeId node, SwitchInfo& entry) {
  entry = {entry.source, entry.predicate, entry.group};
  std::vector<ControlInput> control_inputs = controls_from_inputs(node);
  for (const NodeId awaited : index_->control_inputs(node)) {
    if (!awaited) continue;
    const bool is_downstream =
        entry.group && std::ranges::binary_search(nested_, DownstreamEdge{node, awaited});
    add_controls_for_edge(node, awaited, is_downstream ? entry.reader_controls : control_inputs);
    if (is_downstream) entry.deviation = {Deviation::Cause::dropped_edge, control_from(awaited)};
  }

  const auto goes_to_cast = [&](ControlInput control) {
    if (!entry.group) return false;
    if (control.kind != ControlInput::Kind::node && control.target == *entry.group) {
      const std::size_t opposite = control.kind == ControlInput::Kind::on_true ? 0 : 1;
      const auto outputs = index_->outputs(node);
      if (control.kind != ControlInput::Kind::active && opposite < outputs.size() &&
          (*index_)[outputs[opposite]].reads > 0)
        entry.deviation = {Deviation::Cause::opposite_branch, control};
      return false;
    }
    const auto cause = obstacle(*entry.group, control);
    if (cause) entry.deviation = {*cause, control};
    if (!cause) groups_[*entry.group].control_inputs.push_back(control);
    return !cause;
  };
  // GE also makes the Cast wait for the data. If it cannot, the readers' data edges keep the order.
  const bool is_nested = std::ranges::binary_search(nested_, node, {}, &DownstreamEdge::member);
  const NodeId source = producer_of(entry.source);
  entry.cast_waits_for_source = source && !is_nested && goes_to_cast(control_from(source));
  entry.may_lack_source =
      source && !entry.cast_waits_for_source &&
      !conditions_.implies(conditions_.of_value(index_->inputs(node)[1]), conditions_.of(source));
  for (const ControlInput control : control_inputs) {
    if (!goes_to_cast(control)) entry.reader_controls.push_back(control);
  }
  std::ranges::sort(entry.reader_controls);
  entry.reader_controls.erase(std::ranges::unique(entry.reader_controls).begin(),
                              entry.reader_controls.end());
}

std::uint32_t SwitchPlan::vertex_of(ControlInput control) const {
  const IdRange<NodeId> nodes = (*index_)[graph_].nodes;
  if (control.kind == ControlInput::Kind::node) return nodes.position_of(NodeId(control.target));
  return static_cast<std::uint32_t>(nodes.size()) + control.target * vertices_of_group +
         std::to_underlying(control.kind) - 1;
}

bool SwitchPlan::find_cycles() {
  Dependencies lowered;
  const auto add_vertex = [&](std::span<const ControlInput> control_inputs) {
    lowered.add_vertex();
    for (const ControlInput control : control_inputs) {
      if (control.kind != ControlInput::Kind::node ||
          index_->role(NodeId(control.target)) != NodeRole::back_edge)
        lowered.add_edge(vertex_of(control));
    }
  };
  for (const NodeId node : (*index_)[graph_].nodes) {
    std::vector<ControlInput> control_inputs;
    for (const ValueId input : index_->inputs(node)) {
      if (const NodeId producer = producer_of(source_of(input)))
        control_inputs.push_back(control_from(producer));
      add_controls_for_read(input, control_inputs);
    }
    for (const NodeId awaited : index_->control_inputs(node)) {
      if (awaited) add_controls_for_edge(node, awaited, control_inputs);
    }
    add_vertex(control_inputs);
  }
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    const std::array cast{ControlInput{ControlInput::Kind::active, group}};
    add_vertex(cast);
    add_vertex(cast);
    std::vector<ControlInput> control_inputs = groups_[group].control_inputs;
    if (const NodeId producer = producer_of(groups_[group].predicate))
      control_inputs.push_back(control_from(producer));
    add_vertex(control_inputs);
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
