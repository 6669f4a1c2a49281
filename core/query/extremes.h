#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/dtype.h"

namespace graphlens {

/// The elements of one kind in a tensor.
struct Tally {
  std::uint64_t count = 0;
  /// The row-major position of the first, and its value.
  std::uint64_t first = 0;
  double value = 0;
};

/// What a float tensor holds that float16 arithmetic cannot.
struct Extremes {
  Tally nans;
  Tally infinities;
  /// Finite, but infinite once rounded to float16.
  Tally overflows;
  std::uint64_t elements = 0;
  /// Whether an infinity or an overflow is positive.
  bool has_positive = false;
  /// Whether some element is none of those, and not zero.
  bool has_ordinary = false;

  [[nodiscard]] bool any() const { return nans.count + infinities.count + overflows.count > 0; }
  /// Takes the next piece of the tensor's raw data. `dtype` is one that `can_be_extreme`.
  void scan(std::string_view raw, DType dtype);
};

constexpr bool can_be_extreme(DType dtype) { return is_float(dtype) && dtype != DType::float4_e2m1fn; }

}  // namespace graphlens
