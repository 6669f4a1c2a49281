#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/ir/model.h"

namespace graphlens {

using Integers = std::vector<std::int64_t>;

/// A dense tensor in memory, to compute with. What it cannot do throws `NearMiss`.
class Array {
 public:
  /// All zeros.
  Array(DType dtype, Integers dims);
  /// Reads the tensor's data.
  Array(const Model& model, const Tensor& tensor);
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
  /// The array whose element at an index is this one's at `first` plus that index times `strides`.
  [[nodiscard]] Array view(Integers dims, std::int64_t first, std::span<const std::int64_t> strides) const;
  [[nodiscard]] Array transposed(std::span<const std::int64_t> perm) const;
  [[nodiscard]] Array broadcast_to(const Integers& dims) const;
  /// In elements, row-major.
  [[nodiscard]] Integers strides() const;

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

}  // namespace graphlens
