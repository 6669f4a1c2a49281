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

/// The source of a control edge in the lowered graph.
struct Wait {
  /// The last three are a group's StreamSwitches and its StreamActive.
  enum class Kind : std::uint8_t { node, on_false, on_true, active };

  Kind kind = Kind::node;
  /// The index of a `NodeId`, or a position among the groups.
  std::uint32_t target = 0;

  auto operator<=>(const Wait&) const = default;
};

/// The Switches that share one Cast.
struct SwitchGroup {
  ValueId predicate;
  std::vector<NodeId> members;
  /// For each branch, the first Switch to use it, if any does.
  std::array<NodeId, 2> first_user;
  /// What holds whenever any member runs.
  Condition common;
  /// The Cast's.
  std::vector<Wait> waits;
};

/// A control edge that GE would get wrong, and that the plan has elsewhere.
struct Departure {
  enum class Cause : std::uint8_t { narrower_branch, cycle, opposite_branch, dropped_edge };

  Cause cause = Cause::cycle;
  Wait wait;
};

/// Where the control edges of one graph go when its Switches do.
///
/// GE moves whatever a Switch waits for to its group's Cast. That is right only if the other members wait for
/// as much, and if it closes no cycle. An edge of which that is not so goes to the Switch's own readers.
class SwitchPlan {
 public:
  struct Member {
    /// Its data and its predicate, from before any other Switch.
    ValueId source;
    ValueId predicate;
    /// Nothing if none of its outputs is read.
    std::optional<std::uint32_t> group;
    /// What its successors must wait for themselves.
    std::vector<Wait> passed_on;
    bool cast_waits_for_source = false;
    /// Whether its StreamSwitch may fire in a run in which its data does not arrive.
    bool may_lack_source = false;
    std::optional<Departure> departure;
  };

  /// Each Switch must have both inputs. This and the methods that add waits may throw `Refusal`.
  SwitchPlan(const Index& index, GraphId graph, bool splits_by_fused_group);

  /// Each after those that it depends on.
  [[nodiscard]] const std::vector<NodeId>& switches() const { return switches_; }
  [[nodiscard]] const std::vector<SwitchGroup>& groups() const { return groups_; }
  /// Null if the node is no Switch.
  [[nodiscard]] const Member* member(NodeId node) const;
  /// The Switch that gives the value, or null.
  [[nodiscard]] const Member* giver(ValueId value) const;

  /// Adds what a reader of the value waits for, in the place of a Switch.
  void add_read_waits(ValueId value, std::vector<Wait>& waits) const;
  /// Adds what takes the place of the control edge from `awaited` to `node`.
  void add_control_waits(NodeId node, NodeId awaited, std::vector<Wait>& waits) const;

 private:
  void pass_on(NodeId from, std::vector<Wait>& waits) const;
  void form_groups(bool splits_by_fused_group);
  void find_repeats();
  void place_waits();
  void place_waits(NodeId node, Member& entry);
  [[nodiscard]] std::vector<Wait> inherited_waits(NodeId node) const;
  std::optional<Departure::Cause> obstacle(std::uint32_t group, Wait wait);
  bool find_cycles();
  [[nodiscard]] std::uint32_t vertex_of(Wait wait) const;
  [[nodiscard]] ValueId source_of(ValueId value) const;
  [[nodiscard]] NodeId producer_of(ValueId value) const {
    return value ? (*index_)[value].producer : NodeId();
  }

  const Index* index_;
  GraphId graph_;
  std::vector<NodeId> order_;
  Conditions conditions_;
  std::vector<NodeId> switches_;
  std::unordered_map<std::uint32_t, Member> members_;
  std::vector<SwitchGroup> groups_;
  /// Where a Switch follows from another of its predicate.
  std::vector<Recurrence> repeats_;
  /// For each vertex, its strongly connected component under GE's own placement; empty if that has no cycle.
  std::vector<std::uint32_t> component_of_;
  mutable std::size_t passed_on_count_ = 0;
};

}  // namespace graphlens::ascend
