#pragma once

#include <span>
#include <vector>

#include "core/passes/rewriter.h"

namespace graphlens {

/// The part of a model that some values of its main graph need.
class NeededPart {
 public:
  /// What produces `given` is not needed for their sake.
  NeededPart(const Rewriter& rewriter, std::span<const ValueId> wanted, std::span<const ValueId> given = {});

  /// Keeps, besides, the nodes of the main graph that have an effect, or that are known outside it.
  void keep_effects();

  void keep(NodeId node) {
    mark(node);
    spread();
  }

  [[nodiscard]] bool needs(NodeId node) const { return nodes_[node]; }
  [[nodiscard]] bool needs(ValueId value) const { return values_[value]; }

  /// Removes the other nodes, initializers and functions. Inputs stay, and their defaults.
  void remove_the_rest(Rewriter& rewriter) const;

 private:
  void mark(ValueId value);
  void mark(NodeId node);
  void mark(GraphId graph);
  void mark_effects(GraphId graph);
  void mark_quantization_parameters();
  void spread();

  const Rewriter* rewriter_;
  const Index* index_;
  IdVector<NodeId, bool> nodes_;
  IdVector<ValueId, bool> values_;
  IdVector<ValueId, bool> given_;
  IdVector<GraphId, bool> graphs_;
  std::vector<NodeId> pending_;
};

}  // namespace graphlens
