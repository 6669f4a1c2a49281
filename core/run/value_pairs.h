#pragma once

#include <span>
#include <vector>

#include "core/run/program.h"

namespace graphlens {

/// Which computed values of a new model stand for which of the old, going by the structure of both.
///
/// A value stands for what the old model gave to its reader; so a fused node's result pairs with that of the
/// last node that it replaced. Conversions are looked through: a value is paired
/// after them, where it has been rounded.
class ValuePairs {
 public:
  struct Partners {
    /// More than one where the operands of a node may have been swapped.
    std::vector<ValueId> values;
    /// Whether a paired reader or the list of outputs says so, and not only the producer.
    bool is_expected = false;
    bool is_output = false;
  };

  /// `outputs` has each output of the new model, with the old one's.
  ValuePairs(const Program& before, const Program& after,
             std::span<const std::pair<ValueId, ValueId>> outputs, const Task& task);

  // Each takes an id of the new model.
  [[nodiscard]] const Partners& partners(ValueId value) const { return partners_[value]; }
  [[nodiscard]] NodeId predecessor(NodeId node) const { return predecessors_[node]; }

 private:
  void expect(ValueId new_value, ValueId old_value);
  void pair_inputs(NodeId old_node, NodeId new_node);
  void pair_by_producers();

  const Program* before_;
  const Program* after_;
  IdVector<NodeId, NodeId> predecessors_;
  IdVector<ValueId, Partners> partners_;
};

}  // namespace graphlens
