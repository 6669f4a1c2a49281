#pragma once

#include <span>

#include "core/analysis/inference.h"

namespace graphlens {

/// Takes results over from an earlier analysis. A node's result is a function of its record, its op's
/// meaning, its inputs' facts and its outputs' stated types; where all are as before, so is the result. A
/// change therefore spreads only until some node's outputs come out as they were.
class Reuse {
 public:
  Reuse(const Index& index, const AnalysisOptions& options, const PreviousAnalysis& before,
        Inference& result);

  /// Whether it did. The facts of the node's inputs must be in place.
  bool take_over(NodeId node);
  /// The fact that this very tensor had, if it stood at the same place; or null.
  [[nodiscard]] const FactPtr* fact_of_initializer(ValueId value) const;

 private:
  [[nodiscard]] bool same_facts(std::span<const ValueId> now, std::span<const ValueId> then) const;
  [[nodiscard]] bool same_outputs(NodeId now, NodeId then) const;
  [[nodiscard]] bool same_captures(NodeId now, NodeId then) const;
  void copy_node(NodeId now, NodeId then);
  void copy_graph(GraphId now, GraphId then);

  const Index& index_;
  const PreviousAnalysis& before_;
  Inference& result_;
  bool may_assume_;
  /// Whether ops, functions and statements all mean what they did, which calls and subgraphs depend on.
  bool same_surroundings_;
  /// Whether ids and edges are the same too.
  bool same_wiring_;
};

}  // namespace graphlens
