#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/index/index.h"

namespace graphlens::ascend {

/// A set of branches that must all be taken. Equal sets have equal ids.
using Condition = Id<struct ConditionTag>;

/// When each node of one graph runs, as far as its Switches and Merges tell.
class Conditions {
 public:
  /// `order` has the graph's nodes, each after those that it depends on, back edges aside.
  Conditions(const Index& index, GraphId graph, std::span<const NodeId> order);

  [[nodiscard]] Condition of(NodeId node) const { return of_node_[nodes_.position_of(node)]; }
  Condition of_value(ValueId value);
  /// `condition`, and that the Switch takes the branch of that output.
  Condition with_branch(Condition condition, NodeId switch_node, std::size_t output);
  /// The branches that both need.
  Condition shared(Condition a, Condition b) { return combine(a, b, false); }
  bool implies(Condition a, Condition b) { return shared(a, b) == b; }

 private:
  /// A set is a smaller one and its highest branch. The two branches of a predicate differ in their lowest
  /// bit.
  struct Link {
    Condition rest;
    std::uint32_t branch = 0;
    std::uint32_t size = 0;
    /// Of all its branches, by XOR: it tells the one branch by which two sets differ.
    std::uint32_t digest = 0;
  };

  Condition extend(Condition rest, std::uint32_t branch);
  Condition combine(Condition a, Condition b, bool unites);
  Condition of_merge(NodeId node);
  Condition of_plain(NodeId node);
  [[nodiscard]] ValueId original(ValueId value) const;

  const Index* index_;
  IdRange<NodeId> nodes_;
  IdVector<Condition, Link> links_;
  std::unordered_map<std::uint64_t, Condition> known_;
  std::vector<Condition> of_node_;
  /// For a node that only passes a value on: the value that it stems from.
  std::vector<ValueId> passed_on_;
  /// By the index of a predicate's value: its false branch.
  std::unordered_map<std::uint32_t, std::uint32_t> branches_;
  std::uint32_t last_branch_ = 0;
};

}  // namespace graphlens::ascend
