#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/diff/matching.h"

namespace graphlens::diff {

/// What the pairs around two nodes say of pairing them.
struct Evidence {
  /// Edges that lead to partners.
  int shared_inputs = 0;
  int shared_readers = 0;
  /// Edges of which just one end is paired, as beside a node that was added or removed.
  int broken = 0;
  /// Edges that lead to the partners of others.
  int crossed = 0;
};

/// A `Matching` in the making. Pairing two nodes pairs all that follows from it.
class NodePairs {
 public:
  /// Starts with the main graphs, and the functions of equal name.
  NodePairs(const Sides& sides, Names names);

  [[nodiscard]] const Matching& matching() const { return matching_; }
  Matching take() { return std::move(matching_); }

  /// Whether both are unpaired, of one op, and in paired graphs.
  [[nodiscard]] bool can_pair(NodeId old_node, NodeId new_node) const;
  [[nodiscard]] Evidence evidence(NodeId old_node, NodeId new_node) const;
  void pair(NodeId old_node, NodeId new_node);
  /// The graphs of the new model that were paired since the last call.
  std::vector<GraphId> take_new_graphs() { return std::exchange(new_graphs_, {}); }

  /// Undoes the pairs at both ends of each edge that differs, and says whether there were any.
  bool release_doubtful();

 private:
  void pair_functions();
  void pair_graphs(GraphId old_graph, GraphId new_graph);
  void pair_subgraphs(NodeId old_node, NodeId new_node);
  void pair_namesakes(GraphId old_graph, GraphId new_graph);
  void pair_identical(GraphId old_graph, GraphId new_graph);
  [[nodiscard]] bool are_identical(NodeId old_node, NodeId new_node) const;
  void weigh_readers(ValueId old_value, ValueId new_value, Evidence& evidence) const;

  const Sides& sides_;
  const Index& before_;
  const Index& after_;
  Names names_;
  Matching matching_;
  std::vector<GraphId> new_graphs_;
  /// For a value that is an output of its graph: what stands there in the other model.
  Pairing<ValueId> exits_;
};

}  // namespace graphlens::diff
