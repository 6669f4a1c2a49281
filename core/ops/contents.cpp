#include "core/ops/contents.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphlens {
namespace {

std::size_t count_of(const Numbers& shape) {
  return static_cast<std::size_t>(element_count(shape).value_or(0));
}

/// Calls `visit` with each index of the shape, in row-major order.
void for_each_index(const Numbers& shape, const std::function<void(const Numbers&)>& visit) {
  Numbers index(shape.size());
  for (std::size_t left = count_of(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] != shape[axis]) break;
      index[axis] = 0;
    }
  }
}

std::size_t flat_position(const Numbers& index, const Numbers& shape) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) position = (position * shape[axis]) + index[axis];
  return static_cast<std::size_t>(position);
}

/// 1, 0 or unknown.
Dim truth(bool is_surely_true, bool is_surely_false) {
  if (is_surely_true) return 1;
  return is_surely_false ? Dim(0) : Dim();
}

}  // namespace

std::optional<Numbers> small_shape(const Shape& shape) {
  auto numbers = shape ? numbers_of(*shape) : std::nullopt;
  const auto count = numbers ? element_count(*numbers) : std::nullopt;
  return count && std::cmp_less_equal(*count, max_carried_elements) ? numbers : std::nullopt;
}

std::optional<Dims> elements_of(const Fact& fact) {
  if (fact.elements) return fact.elements;
  const auto shape = small_shape(fact.type.shape);
  if (!shape) return std::nullopt;
  Dims elements(count_of(*shape));
  if (!fact.reals) return elements;
  constexpr double largest_exact = 1U << 24U;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const double real = (*fact.reals)[i];
    if (std::abs(real) <= largest_exact && real == std::floor(real))
      elements[i] = static_cast<std::int64_t>(real);
  }
  return elements;
}

std::optional<std::vector<double>> reals_of(const Fact& fact) {
  if (fact.reals) return fact.reals;
  const auto numbers = fact.elements ? numbers_of(*fact.elements) : std::nullopt;
  if (!numbers) return std::nullopt;
  return std::vector<double>(numbers->begin(), numbers->end());
}

void copy_contents(const Fact& from, Fact& to) {
  to.elements = from.elements;
  to.reals = from.reals;
}

void move_contents(const Fact& from, Fact& to, const std::function<Numbers(Numbers)>& source) {
  if (!has_contents(from)) return;
  const auto from_shape = small_shape(from.type.shape);
  const auto to_shape = small_shape(to.type.shape);
  if (!from_shape || !to_shape) return;
  Dims elements;
  std::vector<double> reals;
  for_each_index(*to_shape, [&](const Numbers& index) {
    const std::size_t position = flat_position(source(index), *from_shape);
    if (from.elements) elements.push_back(from.elements->at(position));
    if (from.reals) reals.push_back(from.reals->at(position));
  });
  if (from.elements) to.elements = std::move(elements);
  if (from.reals) to.reals = std::move(reals);
}

std::vector<std::size_t> broadcast_positions(const Numbers& from, const Numbers& to) {
  std::vector<std::size_t> positions;
  for_each_index(to, [&](const Numbers& index) {
    Numbers source(index.end() - std::ssize(from), index.end());
    for (std::size_t axis = 0; axis < from.size(); ++axis) source[axis] = from[axis] == 1 ? 0 : source[axis];
    positions.push_back(flat_position(source, from));
  });
  return positions;
}

Dim equal(const Dim& a, const Dim& b) {
  return truth(provably_equal(a, b), provably_less(a, b) || provably_less(b, a));
}

Dim less(const Dim& a, const Dim& b) { return truth(provably_less(a, b), provably_at_most(b, a)); }

Dim truncated_div(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return b.is(0) ? Dim() : Dim(a.number() / b.number());
  return provably_at_most(0, a) && provably_at_most(0, b) ? floor_div(a, b) : exact_div(a, b);
}

Dim fit_to(const Dim& value, DType dtype) {
  if (dtype == DType::boolean) return 1 - equal(value, 0);
  if (dtype == DType::int64) return value;
  // Sizes are taken to fit 32 bits, and a float32's mantissa.
  const bool holds_sizes = dtype == DType::int32 || dtype == DType::float32 || dtype == DType::float64;
  if (!value.is_number()) return holds_sizes ? value : Dim();
  if (!holds_sizes && !is_integer(dtype)) return {};
  const unsigned bits =
      is_float(dtype) ? 24 : std::min(62U, bits_of(dtype) - (is_signed_integer(dtype) ? 1 : 0));
  const auto limit = static_cast<std::int64_t>(std::uint64_t{1} << bits);
  const std::int64_t lowest = is_float(dtype) || is_signed_integer(dtype) ? -limit : 0;
  return value.number() >= lowest && value.number() < limit ? value : Dim();
}

double round_to(double value, DType dtype) {
  return dtype == DType::float32 ? static_cast<float>(value) : value;
}

}  // namespace graphlens
