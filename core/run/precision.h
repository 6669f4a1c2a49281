#pragma once

#include <string_view>

#include "core/run/program.h"

namespace graphlens {

/// How far apart the results of two sound models may lie.
struct ErrorBudget {
  std::string_view name;
  /// Of a whole output, as a `Deviation::error`; and of each element, as a `Tolerance`.
  double overall;
  double each;
};

constexpr ErrorBudget double_precision{"float64", 1e-9, 1e-9};
constexpr ErrorBudget single_precision{"float32", 1e-4, 1e-4};
constexpr ErrorBudget half_precision{"float16", 1e-2, 1e-1};
constexpr ErrorBudget bfloat16_precision{"bfloat16", 5e-2, 5e-1};
constexpr ErrorBudget newly_quantized{"quantization", 1e-1, 1};
/// A rewrite that changes a last bit may move a number to the next step.
constexpr ErrorBudget both_quantized{"quantization on both sides", 1e-2, 1e-1};

/// By the coarsest kind of number that the outputs of either model depend on.
ErrorBudget error_budget_of(const Program& before, const Program& after);

/// Whether the outputs depend on the value's elements, or on the node that computes it.
bool is_live(const Program& program, ValueId value);

}  // namespace graphlens
