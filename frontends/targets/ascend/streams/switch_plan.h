#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/index/index.h"
#include "frontends/targets/ascend/streams/conditions.h"
#include "frontends/targets/ascend/streams/downstream.h"

namespace graphlens::ascend {

/// The source of a control edge in the lowered graph: an existing node, or one of those made for a group.
struct ControlInput {
  /// The last three are a group's StreamSwitches and its StreamActive.
  enum class Kind : std::uint8_t { node, on_false, on_true, active };

  Kind kind = Kind::node;
  /// The index of a `NodeId`, or a position among the groups.
  std::uint32_t target = 0;

  auto operator<=>(const ControlInput&) const = default;
};

/// The Switches of one predicate. They are lowered together, to one Cast and a StreamSwitch for each branch.
struct SwitchGroup {
  ValueId predicate;
  std::vector<NodeId> members;
  /// For the false and the true branch: the first Switch whose output for it is read, if any.
  std::array<NodeId, 2> first_switch;
  /// The branches that all members lie in.
  Condition common;
  /// The control inputs of the group's Cast.
  std::vector<ControlInput> control_inputs;
};

/// A control edge that the plan places differently from GE, because GE would change the result.
struct Deviation {
  enum class Cause : std::uint8_t { narrower_branch, cycle, opposite_branch, dropped_edge };

  Cause cause = Cause::cycle;
  ControlInput control;
};

/// Decides where the control edges of one graph go when its Switches are removed.
///
/// GE moves each control input of a Switch to the Cast of its group, so that all Switches of the group then
/// wait for it. That is wrong if the input's node does not run whenever they do, or if it creates a cycle.
/// The plan gives such an edge to the readers of that one Switch instead.
class SwitchPlan {
 public:
  struct SwitchInfo {
    /// Its data and its predicate, traced back through any other Switches.
    ValueId source;
    ValueId predicate;
    /// Nothing if none of its outputs is read.
    std::optional<std::uint32_t> group;
    /// The control inputs that cannot go to the Cast, and go to each of its readers.
    std::vector<ControlInput> reader_controls;
    bool cast_waits_for_source = false;
    /// Whether its StreamSwitch may fire in a run in which its data does not arrive.
    bool may_lack_source = false;
    std::optional<Deviation> deviation;
  };

  /// Each Switch must have both inputs. This and the methods that add control inputs may throw `Refusal`.
  SwitchPlan(const Index& index, GraphId graph, bool splits_by_fused_group);

  /// In topological order.
  [[nodiscard]] const std::vector<NodeId>& switches() const { return switches_; }
  [[nodiscard]] const std::vector<SwitchGroup>& groups() const { return groups_; }
  /// Null if the node is no Switch.
  [[nodiscard]] const SwitchInfo* member(NodeId node) const;
  /// The Switch that produces the value, or null.
  [[nodiscard]] const SwitchInfo* switch_of(ValueId value) const;

  /// If the value is a Switch's output: adds the control inputs that its reader needs once the Switch is
  /// gone.
  void add_controls_for_read(ValueId value, std::vector<ControlInput>& control_inputs) const;
  /// Adds the control inputs that replace the control edge from `awaited` to `node`.
  void add_controls_for_edge(NodeId node, NodeId awaited, std::vector<ControlInput>& control_inputs) const;

 private:
  void add_reader_controls(NodeId from, std::vector<ControlInput>& control_inputs) const;
  void form_groups(bool splits_by_fused_group);
  void find_nested_switches();
  void place_controls();
  void place_controls(NodeId node, SwitchInfo& entry);
  [[nodiscard]] std::vector<ControlInput> controls_from_inputs(NodeId node) const;
  std::optional<Deviation::Cause> obstacle(std::uint32_t group, ControlInput control);
  bool find_cycles();
  [[nodiscard]] std::uint32_t vertex_of(ControlInput control) const;
  [[nodiscard]] ValueId source_of(ValueId value) const;
  [[nodiscard]] NodeId producer_of(ValueId value) const {
    return value ? (*index_)[value].producer : NodeId();
  }

  const Index* index_;
  GraphId graph_;
  std::vector<NodeId> order_;
  Conditions conditions_;
  std::vector<NodeId> switches_;
  std::unordered_map<std::uint32_t, SwitchInfo> members_;
  std::vector<SwitchGroup> groups_;
  /// The edges by which a Switch depends on an earlier Switch of the same predicate.
  std::vector<DownstreamEdge> nested_;
  /// For each vertex, its strongly connected component under GE's own placement; empty if that has no cycle.
  std::vector<std::uint32_t> component_of_;
  mutable std::size_t reader_control_count_ = 0;
};

}  // namespace graphlens::ascend
