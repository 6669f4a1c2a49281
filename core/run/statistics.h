#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/ir/dtype.h"

// What is measured where the tensors lie, so that only these few numbers leave the runtime's process.
namespace graphlens {

constexpr double largest_float16 = 65504;
/// Models hide elements from a Softmax by numbers at least this far below zero.
constexpr double mask_magnitude = 1e9;

/// A dense tensor's raw data. A sequence or a map is a list of these.
struct TensorData {
  DType dtype = DType::unknown;
  std::vector<std::int64_t> dims;
  std::uint64_t count = 0;
  std::string_view raw;
};

struct Statistics {
  std::uint64_t count = 0;
  std::uint64_t nans = 0;
  std::uint64_t positive_infinities = 0;
  std::uint64_t negative_infinities = 0;
  // Of the finite elements; 0 if there are none.
  double least = 0;
  double most = 0;
  double sum = 0;
  double sum_of_squares = 0;

  [[nodiscard]] std::uint64_t infinities() const { return positive_infinities + negative_infinities; }
  [[nodiscard]] bool is_finite() const { return nans + infinities() == 0; }
  [[nodiscard]] double magnitude() const { return std::max(-least, most); }
};

/// A float may be off by `absolute + relative * |old|`. Other elements must be equal.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  /// Whether the old tensor's mean magnitude is added to `|old|`: rounding errors do not shrink near zero.
  bool adds_mean = false;
  /// Whether a mask may become another very negative number, as it must in a narrower dtype.
  bool masks_may_change = false;
};

/// How a new value differs from an old one.
struct Deviation {
  /// What `error` gives where there is no measure: for other shapes, and for a NaN or infinity on one side.
  static constexpr double worst = 2;
  static constexpr double part_slack = 4;

  /// If not, nothing else is set.
  bool has_same_shape = false;
  std::uint64_t count = 0;
  /// How many elements are not within the tolerance. A NaN never is.
  std::uint64_t outside = 0;
  /// How many are NaN in both, and how many others are unequal and not both finite.
  std::uint64_t shared_nans = 0;
  std::uint64_t unequal_non_finite = 0;
  // The first element that is outside.
  std::uint64_t first = 0;
  double first_old = 0;
  double first_new = 0;
  // Of the elements that are finite in both, but for masks.
  double max_error = 0;
  double squared_error = 0;
  double old_squares = 0;
  double new_squares = 0;
  double product = 0;
  /// The largest `error` among the tensors that it was joined from, if those are known.
  double part_error = 0;

  /// The norm of the difference over the larger of the two norms: from 0 to `worst`.
  [[nodiscard]] double error() const;
  [[nodiscard]] double cosine() const;
  /// Of the whole or a part.
  [[nodiscard]] double largest_error() const { return std::max(error(), part_error); }
  /// What is held against the allowed error. A part is smaller than the whole, so its error scatters more.
  [[nodiscard]] double judged_error() const { return std::max(error(), part_error / part_slack); }
};

Statistics summarize(std::span<const TensorData> value);
Deviation measure_deviation(std::span<const TensorData> old_value, std::span<const TensorData> new_value,
                            const Tolerance& tolerance);
/// `parts` has a byte for each element of the two, which are of one shape.
double measure_part_error(const TensorData& was, const TensorData& now, const Tolerance& tolerance,
                          std::string_view parts);

}  // namespace graphlens
