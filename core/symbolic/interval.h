#pragma once

#include <functional>
#include <limits>
#include <string_view>

#include "core/symbolic/dim.h"

namespace graphlens {

/// The ends are included. They are doubles so that nothing overflows, and either may be infinite.
struct Interval {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double low = -infinity;
  double high = infinity;
};

using SymbolIntervals = std::function<Interval(std::string_view symbol)>;

/// An interval that holds every value of the expression, and maybe more.
Interval interval_of(const Dim& dim, const SymbolIntervals& of_symbol);

}  // namespace graphlens
