#pragma once

#include <vector>

#include "core/cost/amount.h"
#include "core/cost/dataflow.h"
#include "core/cost/rules.h"

namespace graphlens {

/// The bytes of the activations that are alive while a node runs.
struct LiveBytes {
  NodeId node;
  Dim bytes;
};

/// The most that activations take at once, if nodes run in the file's order, each output gets memory of its
/// own, and that is freed after its last reader. What is computed from weights alone is no activation, nor is
/// a shape.
struct Peak {
  /// Which is the greatest depends on the sizes. The first is so at the sample sizes.
  std::vector<LiveBytes> candidates;
  /// The values that are left out, as their size is not known.
  std::size_t unknown_values = 0;
};

/// Throws `Cancelled`.
Peak find_peak(const Analysis& analysis, const CostRules& rules, const CostSymbols& symbols,
               const Task& task);

}  // namespace graphlens
