#pragma once

#include <span>

#include "core/ops/context.h"

namespace graphlens::ge {

struct SymbolLeeway {
  /// A kernel may take dtypes that its op does not, so faults of inputs are warnings, and outputs have none.
  bool is_compiled = false;
  /// See `OpRule::accumulates`.
  bool accumulates = false;
};

/// Evaluates the op's dtype symbols, reports where the node does not fit them, and gives the outputs their
/// dtypes. `inputs` is the port of each input.
void apply_symbols(OpContext& op, std::span<const Port* const> inputs, SymbolLeeway leeway);

}  // namespace graphlens::ge
