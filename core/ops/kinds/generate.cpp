#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

Dim fractional_range_length(const OpContext& op) {
  const auto start = reals_of(op.input(0));
  const auto limit = reals_of(op.input(1));
  const auto delta = reals_of(op.input(2));
  if (!start || !limit || !delta) return {};
  const double steps = (limit->front() - start->front()) / delta->front();
  // So near a whole number, the length depends on the precision that a runtime computes in.
  const bool is_close_call = steps != std::round(steps) && std::abs(steps - std::round(steps)) < 1e-4;
  if (!std::isfinite(steps) || std::abs(steps) > 0x1p53 || is_close_call) return {};
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(std::ceil(steps)));
}

std::optional<Numbers> sizes_to_generate(OpContext& op) {
  return op.folding() != nullptr ? op.folding()->sizes_of(op.output().type)
                                 : small_shape(op.output().type.shape);
}

}  // namespace

void fill(OpContext& op, const Shape& shape, const Fact& value) {
  op.set_shape(0, shape);
  if (!has_contents(value)) return;
  if (const auto sizes = sizes_to_generate(op))
    write(op, 0, Elements(count_of(*sizes), read(value).front()), false);
  if (is_integer(value.type.dtype)) set_range(op.output(), range_of(value));
}

void range(OpContext& op, bool must_advance) {
  std::array<Dim, 3> bounds;
  for (std::size_t slot = 0; slot < bounds.size(); ++slot) {
    require_single(op, slot);
    bounds[slot] = from_input(op, slot).single();
  }
  const auto& [start, limit, delta] = bounds;
  if (delta.is(0)) op.fail(Code::invalid_shape, {Blame::contents(2)}, "has a step of 0");
  const Dim steps = ceil_div(limit - start, delta);
  if (must_advance && delta.is_number() &&
      !op.needs({{delta.number() > 0 ? at_most(start, limit) : at_most(limit, start)}}, Cause::too_short,
                {{Blame::contents(1)}})) {
    op.fail(Code::invalid_shape, {Blame::contents(2), Blame::contents(1)},
            "cannot count from {} to {} in steps of {}", start, limit, delta);
  }
  const Dim length = !steps.is_known() ? fractional_range_length(op) : must_advance ? steps : max(steps, 0);
  op.set_shape(0, Dims{length});

  const bool in_floats = is_float(op.dtype(0));
  if (const auto sizes = sizes_to_generate(op)) {
    const KnownElement first = read(op, 0).front();
    const KnownElement step = read(op, 2).front();
    Elements elements;
    for (std::int64_t i = 0; i < sizes->front(); ++i) {
      const KnownElement offset = scalar::multiply.apply(step, {i, static_cast<double>(i)}, in_floats, true);
      elements.push_back(scalar::add.apply(first, offset, in_floats, true));
    }
    if (op.folding() != nullptr || !in_floats || steps.is_known()) write(op, 0, elements);
  } else if (delta.is_number() && steps.is_known()) {
    const Dim last = start + (delta * (steps - 1));
    set_range(op.output(), delta.number() > 0 ? ValueRange{start, last, true, delta.number()}
                                              : ValueRange{last, start, true, delta.number()});
  }
}

void set_sizes(OpContext& op, std::size_t output, const Shape& sizes) {
  op.set_shape(output, Dims{sizes ? Dim(std::ssize(*sizes)) : Dim()});
  Fact& result = op.output(output);
  result.elements = sizes;
  if (!sizes) return;
  for (Dim& element : *result.elements) element = fit_to(element, result.type.dtype);
}

void size(OpContext& op) {
  op.set_shape(0, Dims());
  op.output().elements = Dims{fit_to(count_elements(op.shape(0)), op.output().type.dtype)};
}

void one_hot(OpContext& op, const Argument& axis) {
  require_single(op, 1);
  const Dim depth = sizes_in(op, from_input(op, 1)).value_or(Dims(1)).front();
  Shape dims = op.shape(0);
  const auto position = dims ? single_axis(op, axis, dims->size() + 1) : std::nullopt;
  if (!position) return;
  dims->insert(dims->begin() + static_cast<std::ptrdiff_t>(*position), depth);
  op.set_shape(0, std::move(dims));
}

}  // namespace graphlens::ops
