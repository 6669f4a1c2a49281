#pragma once

#include "core/run/runtime.h"

namespace graphlens {

/// Whether each element is near enough, given their `deviation` under that tolerance. Rounding to a narrow
/// dtype has a long tail, so under a tolerance for that, a rare element may be a few times further off.
inline bool elements_agree(Runtime& runtime, const RuntimeValue& old_value, const RuntimeValue& new_value,
                           const Deviation& deviation, Tolerance tolerance) {
  constexpr std::uint64_t one_in = 1000;
  constexpr double further = 5;
  if (!deviation.has_same_shape) return false;
  if (deviation.outside == 0) return true;
  if (!tolerance.masks_may_change || deviation.outside > deviation.count / one_in) return false;
  tolerance.relative *= further;
  return runtime.deviation(old_value, new_value, tolerance, nullptr).outside == 0;
}

}  // namespace graphlens
