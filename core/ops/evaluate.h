#pragma once

#include <span>
#include <vector>

#include "core/ops/context.h"

namespace graphlens {

class Dialect;

struct Outcome {
  /// One for each output slot.
  std::vector<FactPtr> outputs;
  std::vector<Finding> findings;
  Remarks remarks;
};

bool has_error(std::span<const Finding> findings);

/// Verifies the context's node against its schema, and infers its outputs. Of a faulty node, the outputs keep
/// what the fault leaves certain and no more: so it causes no second error, yet later faults are still found.
Outcome evaluate(OpContext& op, const Dialect& dialect);

}  // namespace graphlens
