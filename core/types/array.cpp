#include "core/types/array.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>

#include "core/ir/elements.h"
#include "core/ir/tensor.h"
#include "core/support/near_miss.h"

namespace graphlens {
namespace {

std::size_t width_of(DType dtype) {
  if (!Array::can_hold(dtype)) throw NearMiss("tensors of {} are not computed with", dtype);
  return bits_of(dtype) / 8;
}

/// Rounds to the nearest, and to even in a tie.
std::uint16_t to_bfloat16(float value) {
  if (std::isnan(value)) return 0x7fc0;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>((bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
}

std::int64_t truncate(double value, DType dtype) {
  const bool is_signed = is_signed_integer(dtype);
  const double bound = std::ldexp(1.0, std::min(63, static_cast<int>(bits_of(dtype)) - (is_signed ? 1 : 0)));
  const double whole = std::trunc(value);
  if (whole >= (is_signed ? -bound : 0) && whole < bound) return static_cast<std::int64_t>(whole);
  throw NearMiss("{} does not fit {}, and runtimes differ on what it becomes", value, dtype);
}

}  // namespace

std::size_t count_of(std::span<const std::int64_t> dims) {
  const auto count = element_count(dims);
  if (!count) throw NearMiss("a tensor's dims are negative or too large");
  return static_cast<std::size_t>(*count);
}

Array::Array(DType dtype, Integers dims)
    : dtype_(dtype), width_(width_of(dtype)), dims_(std::move(dims)), raw_(count_of(dims_) * width_, '\0') {}

Array::Array(DType dtype, Integers dims, std::string raw)
    : dtype_(dtype), width_(width_of(dtype)), dims_(std::move(dims)), raw_(std::move(raw)) {}

Array Array::of(std::span<const std::int64_t> values) {
  Array array(DType::int64, {std::ssize(values)});
  for (std::size_t at = 0; at < values.size(); ++at) array.set_integer(at, values[at]);
  return array;
}

Array Array::filled(DType dtype, Integers dims, double value) {
  // The dims may be no more than a model's claim.
  constexpr std::size_t most_elements = 1U << 20U;
  if (count_of(dims) > most_elements)
    throw NearMiss("it would need a constant of {} elements", count_of(dims));
  Array array(dtype, std::move(dims));
  for (std::size_t at = 0; at < array.size(); ++at) array.set_real(at, value);
  return array;
}

bool Array::can_hold(DType dtype) {
  return bits_of(dtype) >= 8 && (is_float(dtype) || is_integer(dtype) || dtype == DType::boolean);
}

void Array::require_range(std::size_t at, std::size_t count) const {
  if (at > size() || count > size() - at) throw NearMiss("its inputs' shapes do not fit each other");
}

std::int64_t Array::integer(std::size_t at) const {
  if (is_float(dtype_)) return truncate(real(at), DType::int64);
  require_range(at, 1);
  return integer_at(raw_, dtype_, at);
}

double Array::real(std::size_t at) const {
  require_range(at, 1);
  return real_at(raw_, dtype_, at);
}

Integers Array::integers() const {
  Integers values(size());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = integer(at);
  return values;
}

bool Array::is_all(double value) const {
  for (std::size_t at = 0; at < size(); ++at) {
    if (real(at) != value) return false;
  }
  return true;
}

template <class T>
void Array::store(std::size_t at, T value) {
  require_range(at, 1);
  std::memcpy(&raw_[at * width_], &value, std::min(width_, sizeof value));
}

void Array::set_integer(std::size_t at, std::int64_t value) {
  if (is_float(dtype_) || dtype_ == DType::boolean) {
    set_real(at, static_cast<double>(value));
  } else {
    store(at, value);
  }
}

void Array::set_real(std::size_t at, double value) {
  switch (dtype_) {
    case DType::float64: store(at, value); break;
    case DType::float32: store(at, static_cast<float>(value)); break;
    case DType::float16: store(at, static_cast<_Float16>(value)); break;
    case DType::bfloat16: store(at, to_bfloat16(static_cast<float>(value))); break;
    case DType::boolean: store(at, value != 0); break;
    default:
      if (is_float(dtype_)) throw NearMiss("results of {} are not computed", dtype_);
      store(at, truncate(value, dtype_));
  }
}

void Array::copy(std::size_t at, const Array& source, std::size_t from, std::size_t count) {
  if (source.dtype_ != dtype_) throw NearMiss("its inputs' dtypes differ");
  require_range(at, count);
  source.require_range(from, count);
  std::memcpy(&raw_[at * width_], &source.raw_[from * width_], count * width_);
}

void Array::reshape(Integers dims) {
  if (count_of(dims) != size()) throw NearMiss("its result would have another number of elements");
  dims_ = std::move(dims);
}

Array Array::transposed(std::span<const std::int64_t> perm) const {
  const Integers own = strides_of(dims_);
  Integers dims;
  Integers steps;
  for (const std::int64_t axis : perm) {
    dims.push_back(dims_.at(static_cast<std::size_t>(axis)));
    steps.push_back(own.at(static_cast<std::size_t>(axis)));
  }
  Array result(dtype_, dims);
  std::size_t at = 0;
  for (const std::int64_t from : strided_positions(dims, 0, steps))
    result.copy(at++, *this, static_cast<std::size_t>(from));
  return result;
}

Integers strides_of(const Integers& dims) {
  // The other sizes of an empty tensor may be large enough to overflow.
  Integers steps(dims.size(), std::ranges::contains(dims, 0) ? 0 : 1);
  for (std::size_t axis = dims.size(); axis-- > 1;) steps[axis - 1] = steps[axis] * dims[axis];
  return steps;
}

Integers strided_positions(const Integers& dims, std::int64_t first, const Integers& strides) {
  Integers positions(count_of(dims));
  Integers index(dims.size());
  for (std::int64_t& position : positions) {
    position = first;
    for (std::size_t axis = dims.size(); axis-- > 0;) {
      if (++index[axis] < dims[axis]) {
        first += strides[axis];
        break;
      }
      first -= strides[axis] * (dims[axis] - 1);
      index[axis] = 0;
    }
  }
  return positions;
}

Integers broadcast_positions(const Integers& from, const Integers& to) {
  Integers steps = strides_of(from);
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) steps[axis] = 0;
  }
  steps.insert(steps.begin(), to.size() - from.size(), 0);
  return strided_positions(to, 0, steps);
}

}  // namespace graphlens
