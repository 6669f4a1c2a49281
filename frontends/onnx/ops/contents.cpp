#include "frontends/onnx/ops/contents.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphlens::onnx {
namespace {

std::size_t count_of(const Numbers& shape) {
  return static_cast<std::size_t>(element_count(shape).value_or(0));
}

/// Calls `visit` with each index of the shape, in row-major order.
void for_each_index(const Numbers& shape, const std::function<void(const Numbers&)>& visit) {
  Numbers index(shape.size());
  for (std::size_t left = count_of(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
}

std::size_t flat_position(const Numbers& index, const Numbers& shape) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) position = (position * shape[axis]) + index[axis];
  return static_cast<std::size_t>(position);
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

ListArgument list_argument(const OpContext& op, std::string_view attribute, std::size_t slot) {
  if (auto numbers = op.integers(attribute)) return {true, std::move(numbers)};
  return {op.has_input(slot), op.numbers(slot)};
}

void require_one_of(const OpContext& op, std::string_view attribute,
                    std::initializer_list<std::string_view> choices) {
  const std::string_view value = op.string(attribute, *choices.begin());
  if (op.schema().is_open || std::ranges::contains(choices, value)) return;
  op.fail_attribute(attribute, "'{}', which is none of {}", value, fmt::join(choices, ", "));
}

}  // namespace graphlens::onnx
