#include <algorithm>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

Dims reduced(const Dims& dims, const std::vector<bool>& is_reduced, bool keeps_axes) {
  Dims result;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (keeps_axes || !is_reduced[axis]) result.push_back(is_reduced[axis] ? Dim(1) : dims[axis]);
  }
  return result;
}

void reduce_contents(OpContext& op, const ScalarOp& combine, const std::vector<bool>& is_reduced) {
  if (!sizes_to_compute(op, op.output(), {})) return;
  const Numbers sizes = sizes_of(op, 0);
  const Numbers kept = *numbers_of(reduced({std::from_range, sizes}, is_reduced, true));
  const Elements elements = read(op, 0);
  Elements totals(count_of(kept));
  if (elements.empty()) {
    if (&combine != &scalar::add && &combine != &scalar::multiply) return;
    std::ranges::fill(totals, &combine == &scalar::add ? KnownElement{0, 0} : KnownElement{1, 1});
  }
  std::vector<bool> has_begun(totals.size());
  auto element = elements.begin();
  for (const std::int64_t position : broadcast_positions(kept, sizes)) {
    const auto at = static_cast<std::size_t>(position);
    totals[at] = has_begun[at]
                     ? combine.apply(totals[at], *element, is_float(op.dtype(0)), op.folding() != nullptr)
                     : *element;
    has_begun[at] = true;
    ++element;
  }
  write(op, 0, totals);
}

}  // namespace

void reduce(OpContext& op, const Reduction& reduction) {
  const Shape& dims = op.shape(0);
  const Argument& axes = reduction.axes;
  const auto listed = axes.numbers();
  if (!axes.is_given && !reduction.keeps_axes) op.set_shape(0, Dims());
  if (!dims) return;
  if (axes.is_given && !listed) {
    if (reduction.keeps_axes) op.set_shape(0, Dims(dims->size()));
    return;
  }
  const std::vector<bool> is_reduced =
      listed ? axis_flags(op, *listed, dims->size(), axes, reduction.may_repeat_axes)
             : std::vector(dims->size(), true);
  op.set_shape(0, reduced(*dims, is_reduced, reduction.keeps_axes));
  if (reduction.combine == nullptr) return;
  reduce_contents(op, *reduction.combine, is_reduced);

  const auto& range = op.input(0).range;
  const bool is_extreme = reduction.combine == &scalar::max || reduction.combine == &scalar::min;
  if (range && range->is_reached && is_extreme && count_elements(op.output().type.shape).is(1) &&
      op.assume_at_least(product(*dims)))
    op.output().elements = Dims{reduction.combine == &scalar::max ? range->highest : range->lowest};
}

void arg_reduce(OpContext& op, const Argument& axis, bool keeps_axis) {
  const Shape& dims = op.shape(0);
  if (!dims) return;
  const auto position = single_axis(op, axis, dims->size());
  std::vector<bool> is_reduced(dims->size());
  if (position) is_reduced[*position] = true;
  if (position && !at_least_unless_empty((*dims)[*position], 1)) {
    op.require({at_most(1, (*dims)[*position]), same_size(product(reduced(*dims, is_reduced, false)), 0)},
               Cause::too_short, {Blame::dim(0, *position)}, [&] {
                 return fmt::format("looks for an element along axis {} of {}, which is empty", *position,
                                    op.show(0));
               });
  }
  op.set_shape(0, position ? reduced(*dims, is_reduced, keeps_axis)
                           : Dims(std::max(dims->size(), 1UZ) - (keeps_axis ? 0 : 1)));
}

void top_k(OpContext& op, const Argument& count, std::int64_t axis) {
  if (count.slot) require_single(op, *count.slot);
  Shape dims = op.shape(0);
  if (!dims) return;
  const std::size_t position = normalize_axis(op, axis, dims->size());
  for (const Relation& bound : {at_most(0, count.single()), at_most(count.single(), (*dims)[position])}) {
    op.require({bound}, Cause::too_short, {Blame::dim(0, position), count.blame()}, [&] {
      return fmt::format("takes the top {} along axis {} of {}, which has {} elements", count.single(),
                         position, op.show(0), (*dims)[position]);
    });
  }
  (*dims)[position] = count.single();
  op.set_shape(0, dims);
  op.set_shape(1, std::move(dims));
}

void cumulative_sum(OpContext& op, const Argument& axis) {
  same_shape(op);
  const auto position = op.shape(0) ? single_axis(op, axis, op.shape(0)->size()) : std::nullopt;
  if (!position || !is_integer(op.dtype(0))) return;
  // Positions are often counted so, from a mask or from ones.
  const Dim length = (*op.shape(0))[*position];
  const auto range = range_of(op.input(0));
  const std::int64_t left_out = op.flag("exclusive") ? 1 : 0;
  if (range && range->lowest.is(1) && range->highest.is(1)) {
    set_range(op.output(), ValueRange{1 - left_out, length - left_out});
  } else if (length.is_symbolic()) {
    set_range(op.output(), ValueRange{.is_reached = false});
  }
}

}  // namespace graphlens::ops
