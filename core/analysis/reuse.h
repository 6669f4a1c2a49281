#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/analysis/declarations.h"
#include "core/analysis/inference.h"

namespace graphlens {

/// Takes results over from an earlier analysis. A node's result is a function of its record, its op's
/// meaning, its inputs' facts and its outputs' stated types; where all are as before, so is the result. A
/// change therefore spreads only until some node's outputs come out as they were.
class Reuse {
 public:
  Reuse(const Index& index, const AnalysisOptions& options, const MainInputs& inputs,
        const PreviousAnalysis& before, Inference& result);

  /// Whether it did. The facts of the node's inputs must be in place.
  bool take_over(NodeId node);
  /// The fact that this very tensor had, if it stood at the same place; or null.
  [[nodiscard]] const FactPtr* fact_of_initializer(ValueId value) const;

  /// Whether the result has started as a copy of the earlier one. It then lacks only what the index's patch,
  /// or another input of the model, brings about.
  [[nodiscard]] bool has_inherited() const { return has_inherited_; }

  // These two need `has_inherited`.
  [[nodiscard]] std::span<const ValueId> replaced_initializers() const { return patch_->initializers; }
  /// Calls `run` with the nodes of the main graph, in order, but skips those that no change has reached.
  void for_each_affected_node(const std::function<void(NodeId)>& run) const;

 private:
  [[nodiscard]] bool can_inherit() const;
  void inherit(const MainInputs& inputs);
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
  /// Null unless, on top of that, ids mean the same.
  const IndexPatch* patch_;
  bool has_inherited_ = false;
  /// Once it has inherited: the nodes of the main graph that must run whatever their inputs are, in order.
  std::vector<NodeId> stale_;
};

}  // namespace graphlens
