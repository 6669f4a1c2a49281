#include "core/run/statistics.h"

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/ir/elements.h"

namespace graphlens {
namespace {

/// The mildest number that converters put in a mask's place.
constexpr double narrow_mask_magnitude = 1e4;

/// Reads a tensor as doubles, a block at a time.
class BlockReader {
 public:
  explicit BlockReader(const TensorData& elements) : elements_(&elements) {}

  /// Empty at the end.
  std::span<const double> next() {
    const std::size_t size = std::min<std::uint64_t>(block_.size(), elements_->count - done_);
    if (elements_->dtype == DType::float32) {
      const char* const first = elements_->raw.data() + (done_ * sizeof(float));
      for (std::size_t i = 0; i < size; ++i) {
        float element = 0;
        std::memcpy(&element, first + (i * sizeof(float)), sizeof(float));
        block_[i] = element;
      }
    } else {
      for (std::size_t i = 0; i < size; ++i) block_[i] = real_at(elements_->raw, elements_->dtype, done_ + i);
    }
    done_ += size;
    return std::span(block_).first(size);
  }

 private:
  const TensorData* elements_;
  std::uint64_t done_ = 0;
  std::array<double, 512> block_{};
};

double mean_magnitude(const TensorData& elements) {
  double sum = 0;
  std::uint64_t count = 0;
  BlockReader reader(elements);
  for (auto block = reader.next(); !block.empty(); block = reader.next()) {
    for (const double element : block) {
      if (!std::isfinite(element) || element <= -mask_magnitude) continue;
      sum += std::abs(element);
      ++count;
    }
  }
  return count == 0 ? 0 : sum / static_cast<double>(count);
}

/// Returns whether the new element is within the tolerance. The norms are of the elements times `scale`.
bool add_pair(Deviation& total, double was, double now, const Tolerance& tolerance, double scale) {
  const bool is_mask = was <= -mask_magnitude;
  if (is_mask && tolerance.masks_may_change && now <= -narrow_mask_magnitude) return true;
  if (!std::isfinite(was) || !std::isfinite(now)) {
    if (was == now) return true;
    ++(std::isnan(was) && std::isnan(now) ? total.shared_nans : total.unequal_non_finite);
    return false;
  }
  const double error = std::abs(now - was);
  const bool is_within = error <= tolerance.absolute + (tolerance.relative * std::abs(was));
  // In the norms, one mask would drown every other element.
  if (is_mask && is_within) return true;
  total.max_error = std::max(total.max_error, error);
  was *= scale;
  now *= scale;
  total.squared_error += (now - was) * (now - was);
  total.old_squares += was * was;
  total.new_squares += now * now;
  total.product += was * now;
  return is_within;
}

/// Returns whether they are equal. A double does not tell all 64-bit integers apart.
bool add_integers(Deviation& total, std::int64_t was, std::int64_t now) {
  const auto error = static_cast<double>(static_cast<std::uint64_t>(std::max(was, now)) -
                                         static_cast<std::uint64_t>(std::min(was, now)));
  total.max_error = std::max(total.max_error, error);
  total.squared_error += error * error;
  return was == now;
}

/// Calls `visit(position, old element, new element)` for two tensors of one size.
template <class Visit>
void for_each_element_pair(const TensorData& was, const TensorData& now, Visit visit) {
  BlockReader old_reader(was);
  BlockReader new_reader(now);
  for (std::uint64_t at = 0; at < was.count;) {
    const std::span<const double> old_block = old_reader.next();
    const std::span<const double> new_block = new_reader.next();
    for (std::size_t i = 0; i < old_block.size(); ++i, ++at) visit(at, old_block[i], new_block[i]);
  }
}

void add_tensors(Deviation& total, const TensorData& was, const TensorData& now, Tolerance tolerance,
                 double scale) {
  const bool is_exact = !is_float(was.dtype) && !is_float(now.dtype);
  if (!is_float(was.dtype)) tolerance = {};
  if (tolerance.adds_mean) tolerance.absolute += tolerance.relative * mean_magnitude(was);
  for_each_element_pair(was, now, [&](std::uint64_t at, double old_element, double new_element) {
    const bool is_within = add_pair(total, old_element, new_element, tolerance, scale) &&
                           (!is_exact || add_integers(total, integer_at(was.raw, was.dtype, at),
                                                      integer_at(now.raw, now.dtype, at)));
    if (is_within || total.outside++ > 0) return;
    total.first = total.count + at;
    total.first_old = old_element;
    total.first_new = new_element;
  });
  total.count += was.count;
}

}  // namespace

double Deviation::error() const {
  if (!has_same_shape || unequal_non_finite > 0) return worst;
  if (squared_error == 0) return 0;
  const double ratio = std::sqrt(squared_error / std::max(old_squares, new_squares));
  return std::isfinite(ratio) ? ratio : worst;
}

double Deviation::cosine() const {
  if (squared_error == 0) return 1;
  const double ratio = product / (std::sqrt(old_squares) * std::sqrt(new_squares));
  return std::isfinite(ratio) ? std::clamp(ratio, -1.0, 1.0) : 0;
}

Statistics summarize(std::span<const TensorData> value) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Statistics total{.least = infinity, .most = -infinity};
  for (const TensorData& elements : value) {
    total.count += elements.count;
    BlockReader reader(elements);
    for (auto block = reader.next(); !block.empty(); block = reader.next()) {
      for (const double element : block) {
        if (std::isfinite(element)) {
          total.least = std::min(total.least, element);
          total.most = std::max(total.most, element);
          total.sum += element;
          total.sum_of_squares += element * element;
        } else if (std::isnan(element)) {
          ++total.nans;
        } else {
          ++(element > 0 ? total.positive_infinities : total.negative_infinities);
        }
      }
    }
  }
  if (total.least > total.most) total.least = total.most = 0;
  return total;
}

Deviation measure_deviation(std::span<const TensorData> old_value, std::span<const TensorData> new_value,
                            const Tolerance& tolerance) {
  const auto are_alike = [](const TensorData& a, const TensorData& b) {
    return a.dims == b.dims && a.count == b.count;
  };
  if (!std::ranges::equal(old_value, new_value, are_alike)) return {};
  // Most values of a model with one fault are as they were.
  const auto are_identical = [](const TensorData& a, const TensorData& b) {
    return a.dtype == b.dtype && a.raw == b.raw;
  };
  if (std::ranges::equal(old_value, new_value, are_identical)) {
    const Statistics numbers = summarize(old_value);
    if (numbers.nans == 0) return {.has_same_shape = true, .count = numbers.count};
  }
  const auto measure = [&](double scale) {
    Deviation total{.has_same_shape = true};
    for (std::size_t i = 0; i < old_value.size(); ++i)
      add_tensors(total, old_value[i], new_value[i], tolerance, scale);
    return total;
  };
  const Deviation total = measure(1);
  // The squares of large doubles overflow, and only their ratios count.
  return std::isfinite(total.old_squares + total.new_squares + total.squared_error) ? total
                                                                                    : measure(0x1p-600);
}

double measure_part_error(const TensorData& was, const TensorData& now, const Tolerance& tolerance,
                          std::string_view parts) {
  // Fewer may all lie near zero by chance.
  constexpr std::uint64_t fewest_elements = 4;
  std::vector<Deviation> totals(256, {.has_same_shape = true});
  for_each_element_pair(was, now, [&](std::uint64_t at, double old_element, double new_element) {
    Deviation& total = totals[static_cast<std::uint8_t>(parts.at(at))];
    ++total.count;
    add_pair(total, old_element, new_element, tolerance, 1);
  });
  double error = 0;
  for (const Deviation& total : totals) {
    if (total.count >= fewest_elements) error = std::max(error, total.error());
  }
  return error;
}

}  // namespace graphlens
