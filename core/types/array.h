#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/ir/dtype.h"
#include "core/support/near_miss.h"

namespace graphlens {

using Integers = std::vector<std::int64_t>;

/// A dense tensor in memory, to compute with. What it cannot do throws `NearMiss`.
class Array {
 public:
  /// All zeros.
  Array(DType dtype, Integers dims);
  Array(DType dtype, Integers dims, std::string raw);
  static Array of(std::span<const std::int64_t> values);
  static Array filled(DType dtype, Integers dims, double value);

  /// Whether its elements are whole bytes that stand for one number each.
  static bool can_hold(DType dtype);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Integers& dims() const { return dims_; }
  [[nodiscard]] std::size_t size() const { return raw_.size() / width_; }
  [[nodiscard]] const std::string& raw() const { return raw_; }

  [[nodiscard]] std::int64_t integer(std::size_t at) const;
  [[nodiscard]] double real(std::size_t at) const;
  [[nodiscard]] Integers integers() const;
  [[nodiscard]] bool is_all(double value) const;

  // Each converts as Cast does.
  void set_integer(std::size_t at, std::int64_t value);
  void set_real(std::size_t at, double value);
  /// Takes `count` consecutive elements of an array of the same dtype.
  void copy(std::size_t at, const Array& source, std::size_t from, std::size_t count = 1);

  void reshape(Integers dims);
  [[nodiscard]] Array transposed(std::span<const std::int64_t> perm) const;

 private:
  void require_range(std::size_t at, std::size_t count) const;
  template <class T>
  void store(std::size_t at, T value);

  DType dtype_;
  std::size_t width_;
  Integers dims_;
  std::string raw_;
};

/// How many elements these dims hold.
std::size_t count_of(std::span<const std::int64_t> dims);

/// In elements, row-major.
Integers strides_of(const Integers& dims);
/// For each index of `dims`, in row-major order: `first`, plus that index times `strides`.
Integers strided_positions(const Integers& dims, std::int64_t first, const Integers& strides);
/// For each element of a broadcast to `to`, its position in the tensor of dims `from`.
Integers broadcast_positions(const Integers& from, const Integers& to);

}  // namespace graphlens
