#include <algorithm>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {

void expand(OpContext& op, const Argument& target, bool is_one_way) {
  const Shape& dims = op.shape(0);
  Shape result = sizes_in(op, target);
  if (!result || (!dims && !is_one_way)) return;
  if (is_one_way) require_broadcast_to(op, 0, *result);
  const std::size_t rank = dims ? dims->size() : 0;
  if (result->size() < rank) result->insert(result->begin(), rank - result->size(), 1);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    Dim& size = (*result)[result->size() - rank + axis];
    const Dim& own = (*dims)[axis];
    if (!is_one_way && !needs_broadcast(op, own, size, {Blame::dim(0, axis), target.blame()})) {
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis), target.blame()},
              "cannot expand {} to {}: its axis {} is {}, not {} or 1", op.show(0), to_string(*target.values),
              axis, own, size);
    }
    if (!is_one_way || conflict(own, 1)) size = broadcast(own, size);
  }
  op.set_shape(0, std::move(result));
  move_contents(op, 0, {}, [&](const Numbers& sizes) { return broadcast_positions(sizes_of(op, 0), sizes); });
  const auto range = range_of(op.input(0));
  set_range(op.output(),
            count_elements(dims) == count_elements(op.output().type.shape) ? range : rearranged(range));
}

void tile(OpContext& op, const Argument& repeats) {
  const Shape& dims = op.shape(0);
  if (dims && repeats.slot) require_size(op, {*repeats.slot, 0}, std::ssize(*dims), "one for each axis");
  Shape counts = sizes_in(op, repeats);
  if (!counts && dims) counts.emplace(dims->size());
  if (!counts) return;
  Dims result = dims_at_rank(op, 0, counts->size());
  std::ranges::transform(result, *counts, result.begin(), [](const Dim& a, const Dim& b) { return a * b; });
  op.set_shape(0, std::move(result));
  move_contents(op, 0, {}, [&](const Numbers& sizes) {
    // Each axis becomes two, of which the outer one does not advance.
    const Numbers own = sizes_of(op, 0);
    const Numbers own_strides = strides_of(own);
    Numbers doubled;
    Numbers strides;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      doubled.insert(doubled.end(), {sizes[axis] / own[axis], own[axis]});
      strides.insert(strides.end(), {0, own_strides[axis]});
    }
    return strided_positions(doubled, 0, strides);
  });
  set_range(op.output(), rearranged(range_of(op.input(0))));
}

}  // namespace graphlens::ops
