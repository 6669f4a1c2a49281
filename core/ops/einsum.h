#pragma once

#include "core/ops/context.h"

namespace graphlens {

struct EinsumSizes {
  Shape result;
  /// The product of the sizes of all distinct axes.
  Dim iterations;
};

EinsumSizes solve_einsum(const OpContext& op);

}  // namespace graphlens
