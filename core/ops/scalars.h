#pragma once

#include "core/ops/contents.h"

namespace graphlens {

/// What an elementwise op makes of one element of each input. One with a single input ignores `b`.
struct ScalarOp {
  /// On integers and expressions; null if it has no such form.
  Dim (*on_whole)(const Dim& a, const Dim& b) = nullptr;
  /// On constant floats.
  double (*on_reals)(double a, double b) = nullptr;
  /// Whether runtimes may round it differently, so that no shape may rest on it.
  bool is_inexact = false;
  /// Whether it never turns from rising to falling in one operand, while the other is fixed.
  bool is_monotonic = false;

  /// `in_floats` is whether the operands are of a float dtype. What cannot be told is left unknown.
  [[nodiscard]] KnownElement apply(const KnownElement& a, const KnownElement& b, bool in_floats,
                                   bool is_folding) const;
};

namespace scalar {

extern const ScalarOp abs, add, ceil, cos, divide, equal, erf, exp, floor, floor_divide, floor_mod, greater,
    greater_equal, is_nan, less, less_equal, log, logical_and, logical_not, logical_or, max, min, multiply,
    negate, not_equal, power, reciprocal, relu, round, rsqrt, sigmoid, sign, sin, sqrt, square, subtract,
    tanh, truncated_mod;

}  // namespace scalar
}  // namespace graphlens
