#pragma once

#include <optional>
#include <vector>

#include "core/policy/shape_formula.h"

namespace graphlens {

/// The shape rule of an op that a user declares: an `OpSchema::infer`.
struct DeclaredShapes {
  /// Formulas whose dimensions are joined; nothing for a port whose shape is not declared.
  using PortShape = std::optional<std::vector<ShapeFormula>>;

  /// Port by port. Inputs are checked against theirs, and outputs are given theirs.
  std::vector<PortShape> inputs;
  std::vector<PortShape> outputs;
  /// Whether the other outputs have the shape that the inputs broadcast to.
  bool broadcasts = false;

  void operator()(OpContext& op) const;
};

}  // namespace graphlens
