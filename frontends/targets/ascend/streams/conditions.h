#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/index/index.h"

namespace graphlens::ascend {

/// A set of branches that must all be taken for a node to run. Sets are interned: equal sets have equal ids.
using Condition = Id<struct ConditionTag>;

/// When each node of one graph runs, as far as its Switches and Merges tell.
class Conditions {
 public:
  /// `order` has the graph's nodes, each after those that it depends on, back edges aside.
  Conditions(const Index& index, GraphId graph, std::span<const NodeId> order);

  [[nodiscard]] Condition of(NodeId node) const { return of_node_[nodes_.position_of(node)]; }
  Condition of_value(ValueId value);
  /// `condition`, with the branch of that output of the Switch added.
  Condition with_branch(Condition condition, NodeId switch_node, std::size_t output);
  /// The intersection.
  Condition shared(Condition a, Condition b) { return combine(a, b, false); }
  bool implies(Condition a, Condition b) { return shared(a, b) == b; }

 private:
  /// A set is stored as a linked list: its highest branch, and the set of the others. A predicate's false
  /// branch is an even number, and its true branch the next.
  struct Entry {
    Condition rest;
    std::uint32_t branch = 0;
    std::uint32_t size = 0;
    /// If two sets differ by one branch, the XOR of their two values is that branch.
    std::uint32_t branches_xor = 0;
  };

  Condition extend(Condition rest, std::uint32_t branch);
  Condition combine(Condition a, Condition b, bool is_union);
  Condition of_merge(NodeId node);
  Condition of_plain(NodeId node);
  [[nodiscard]] ValueId original(ValueId value) const;

  const Index* index_;
  IdRange<NodeId> nodes_;
  IdVector<Condition, Entry> entries_;
  std::unordered_map<std::uint64_t, Condition> known_;
  std::vector<Condition> of_node_;
  /// For a Switch, Identity or copy: the value at the start of the chain of such nodes.
  std::vector<ValueId> forwarded_from_;
  /// By the index of a predicate's value: its false branch.
  std::unordered_map<std::uint32_t, std::uint32_t> branches_;
  std::uint32_t last_branch_ = 0;
};

}  // namespace graphlens::ascend
