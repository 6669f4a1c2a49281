#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/ops/kinds.h"

namespace graphlens::ops {
namespace {

bool is_uniform(const ValueRange& range) { return range.lowest.is_known() && range.lowest == range.highest; }

/// Whether no axis is longer than 1 in both, so that each element of one meets each of the other.
bool vary_apart(const OpContext& op) {
  if (!op.shape(0) || !op.shape(1)) return false;
  for (auto axis = -std::min(std::ssize(*op.shape(0)), std::ssize(*op.shape(1))); axis < 0; ++axis) {
    if (!op.dim(0, axis).is(1) && !op.dim(1, axis).is(1)) return false;
  }
  return true;
}

std::optional<ValueRange> computed_range(const OpContext& op, const ScalarOp& scalar, const Shape& shape) {
  const std::size_t last = op.input_count() - 1;
  if (last > 1 || (!op.input(0).range && !op.input(last).range && small_shape(shape))) return std::nullopt;
  const auto a = range_of(op.input(0));
  const auto b = range_of(op.input(last));
  const bool has_divisor = b && is_uniform(*b) && provably_less(0, b->lowest) && is_integer(op.dtype(0));
  if (&scalar == &scalar::floor_mod && has_divisor && a) return ValueRange{0, b->lowest - 1, false};
  const bool divides = has_divisor && (&scalar == &scalar::divide || &scalar == &scalar::floor_divide);
  if (!a || !b || !(scalar.is_monotonic || divides)) return std::nullopt;

  const auto at = [&](const Dim& x, const Dim& y) { return scalar.on_whole(x, y); };
  ValueRange range{.is_reached = a->is_reached && b->is_reached &&
                                 (last == 0 || is_uniform(*a) || is_uniform(*b) || vary_apart(op))};
  if (&scalar == &scalar::subtract || &scalar == &scalar::negate) {
    range.lowest = last == 0 ? a->highest * -1 : at(a->lowest, b->highest);
    range.highest = last == 0 ? a->lowest * -1 : at(a->highest, b->lowest);
  } else if (&scalar != &scalar::multiply ||
             (provably_at_most(0, a->lowest) && provably_at_most(0, b->lowest))) {
    range.lowest = at(a->lowest, b->lowest);
    range.highest = at(a->highest, b->highest);
  } else {
    return std::nullopt;
  }
  // Moved by one amount, evenly spaced elements stay so.
  const bool adds = &scalar == &scalar::add;
  if ((adds || &scalar == &scalar::subtract) && is_uniform(*b) && op.shape(0) == shape) range.step = a->step;
  if (adds && is_uniform(*a) && op.shape(1) == shape) range.step = b->step;
  return range;
}

Elements clipped(const OpContext& op, Elements elements, double lowest, double highest) {
  const bool in_floats = is_float(op.dtype(0));
  for (const std::size_t slot : {1UZ, 2UZ}) {
    if (!op.has_input(slot) && !in_floats) continue;
    const KnownElement bound =
        op.has_input(slot) ? read(op, slot).front() : KnownElement{.real = slot == 1 ? lowest : highest};
    const bool is_limit = !op.has_input(slot) && std::abs(*bound.real) > 0x1p31;
    for (KnownElement& element : elements) {
      if (element.real || !is_limit)
        element =
            (slot == 1 ? scalar::max : scalar::min).apply(element, bound, in_floats, op.folding() != nullptr);
    }
  }
  return elements;
}

}  // namespace

void same_shape(OpContext& op) { op.set_shape(0, op.shape(0)); }

void pass_through(OpContext& op, std::size_t input, std::size_t output) {
  Type& type = op.output(output).type;
  const DType dtype = type.dtype;
  type = op.input(input).type;
  type.kind = TypeKind::tensor;
  type.dtype = dtype;
  copy_contents(op, output, input);
}

void elementwise(OpContext& op, const ScalarOp* scalar) {
  const Inputs all{0, op.input_count()};
  std::vector<std::size_t> slots(all.count);
  std::ranges::iota(slots, 0);
  op.set_shape(0, all.count == 1 ? op.shape(0) : broadcast(op, slots));
  if (const auto sizes = scalar != nullptr ? sizes_to_compute(op, op.output(), all) : std::nullopt) {
    const bool in_floats = is_float(op.dtype(0)) || is_float(op.dtype(all.count - 1));
    const bool is_folding = op.folding() != nullptr;
    // Some ops take any number of inputs, and of one give that one.
    const bool is_unary = all.count == 1 && op.schema().inputs.front().kind != PortKind::variadic;
    Elements result = read(op, 0, *sizes);
    // A quotient is rounded down only if what is divided, such as `height - 1`, is not negative.
    for (KnownElement& element : result) {
      const bool divides = scalar == &scalar::divide || scalar == &scalar::truncated_mod;
      if (divides && element.whole.is_symbolic() && op.assume_at_least(element.whole, 0))
        element.whole = as_size(element.whole);
    }
    for (std::size_t slot = is_unary ? 0 : 1; slot < all.count; ++slot) {
      const Elements operand = is_unary ? Elements() : read(op, slot, *sizes);
      for (std::size_t at = 0; at < result.size(); ++at)
        result[at] = scalar->apply(result[at], is_unary ? result[at] : operand[at], in_floats, is_folding);
    }
    write(op, 0, result);
    return;
  }
  const bool has_range = scalar != nullptr && (is_integer(op.dtype(0)) || op.input(0).range);
  if (has_range) set_range(op.output(), computed_range(op, *scalar, op.output().type.shape));
}

void cast(OpContext& op) {
  same_shape(op);
  const DType dtype = op.output().type.dtype;
  if (dtype == op.dtype(0)) {
    copy_contents(op);
  } else if (sizes_to_compute(op, op.output(), {})) {
    write(op, 0, read(op, 0));
  } else if (const auto& range = op.input(0).range) {
    const bool fits =
        fit_to(range->lowest, dtype) == range->lowest && fit_to(range->highest, dtype) == range->highest;
    if (fits) set_range(op.output(), *range);
  }
}

void select(OpContext& op) {
  op.set_shape(0, broadcast(op, {0, 1, 2}));
  const auto sizes = sizes_to_compute(op, op.output(), {0, 3});
  if (!sizes) return;
  const Elements truths = read(op, 0, *sizes);
  const Elements others = read(op, 2, *sizes);
  Elements chosen = read(op, 1, *sizes);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    const Dim& truth = truths[at].whole;
    if (truth.is(0)) chosen[at] = others[at];
    if (!truth.is_number())
      chosen[at] = {is_float(op.dtype(1)) ? Dim()
                                          : graphlens::select(truth, chosen[at].whole, others[at].whole)};
  }
  write(op, 0, chosen, /*are_computed=*/false);
}

void clip(OpContext& op, double lowest, double highest) {
  require_single(op, 1);
  require_single(op, 2);
  same_shape(op);
  const bool in_floats = is_float(op.dtype(0));
  if (sizes_to_compute(op, op.output(), {0, op.input_count()})) {
    write(op, 0, clipped(op, read(op, 0), lowest, highest));
  } else if (const auto& range = op.input(0).range; range && !in_floats) {
    const Elements ends = clipped(op, {{range->lowest}, {range->highest}}, lowest, highest);
    const auto known_or = [&](const Dim& end, std::size_t slot) {
      return end.is_known() ? end : op.scalar(slot);
    };
    set_range(op.output(),
              ValueRange{known_or(ends[0].whole, 1), known_or(ends[1].whole, 2), range->is_reached});
  }
}

}  // namespace graphlens::ops
