#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/diff/matching.h"

namespace graphlens::diff {

/// How the edges of two nodes agree with the pairs made so far.
struct EdgeCounts {
  /// Corresponding edges whose far ends are paired with each other.
  int shared_inputs = 0;
  int shared_readers = 0;
  /// Those of which only one far end is paired, as beside a node that was added or removed.
  int broken = 0;
  /// Those whose far ends are both paired, but not with each other.
  int crossed = 0;
};

/// Builds a `Matching`. Pairing two nodes also pairs their outputs and their subgraphs.
class NodePairs {
 public:
  /// Starts with the main graphs, and the functions of equal name.
  NodePairs(const Sides& sides, NameUse names);

  [[nodiscard]] const Matching& matching() const { return matching_; }
  Matching take() { return std::move(matching_); }

  /// Whether both are unpaired, of one op, and in paired graphs.
  [[nodiscard]] bool can_pair(NodeId old_node, NodeId new_node) const;
  [[nodiscard]] EdgeCounts edge_counts(NodeId old_node, NodeId new_node) const;
  void pair(NodeId old_node, NodeId new_node);
  /// The graphs of the new model that were paired since the last call.
  std::vector<GraphId> take_new_graphs() { return std::exchange(new_graphs_, {}); }

  /// Undoes the pairs at both ends of each edge that differs, and says whether there were any.
  bool unpair_at_changed_edges();

 private:
  void pair_functions();
  void pair_graphs(GraphId old_graph, GraphId new_graph);
  void pair_subgraphs(NodeId old_node, NodeId new_node);
  void pair_equal_names(GraphId old_graph, GraphId new_graph);
  void pair_identical(GraphId old_graph, GraphId new_graph);
  [[nodiscard]] bool are_identical(NodeId old_node, NodeId new_node) const;
  void count_reader_edges(ValueId old_value, ValueId new_value, EdgeCounts& counts) const;

  const Sides& sides_;
  const Index& before_;
  const Index& after_;
  NameUse names_;
  Matching matching_;
  std::vector<GraphId> new_graphs_;
  /// Pairs the values that are corresponding outputs of their graphs.
  Pairing<ValueId> graph_outputs_;
};

}  // namespace graphlens::diff
