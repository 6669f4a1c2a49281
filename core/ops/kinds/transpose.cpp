#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {

void transpose(OpContext& op, const Argument& order) {
  const Shape& dims = op.shape(0);
  if (!dims && !order.values) return;
  const std::size_t rank = (dims ? dims : order.values)->size();
  Numbers in_order(order.values ? order.values->size() : rank);
  std::ranges::iota(in_order, 0);
  auto axes = order.is_given ? order.numbers() : Numbers(in_order.rbegin(), in_order.rend());
  if (order.slot) {
    require_size(op, {*order.slot, 0}, static_cast<std::int64_t>(rank), "the rank of its input");
    if (axes) axis_flags(op, *axes, rank, order);
  } else if (!std::ranges::is_permutation(*axes, in_order)) {
    op.fail_attribute(order.attribute, "[{}], which does not list each axis once", fmt::join(*axes, ", "));
  } else if (axes->size() != rank) {
    Finding finding = op.attribute_finding(
        order.attribute,
        fmt::format("[{}] for {}, which has {} axes", fmt::join(*axes, ", "), op.show(0), rank));
    finding.blames = {Blame::shape(0)};
    throw RuleFailure(std::move(finding));
  }
  op.set_shape(0, Dims(rank));
  if (!axes || axes->size() != rank) return;

  std::ranges::transform(*axes, op.output().type.shape->begin(),
                         [&](std::int64_t axis) { return op.dim(0, axis); });
  move_contents(op, 0, {}, [&](const Numbers& sizes) {
    const Numbers own = strides_of(sizes_of(op, 0));
    for (std::int64_t& axis : *axes) axis = own[normalize_axis(op, axis, rank)];
    return strided_positions(sizes, 0, *axes);
  });
  set_range(op.output(), rearranged(range_of(op.input(0))));
}

void reverse(OpContext& op, const Argument& axes) {
  same_shape(op);
  const auto listed = axes.numbers();
  if (!listed || !op.shape(0)) return;
  const std::vector<bool> is_reversed = axis_flags(op, *listed, op.shape(0)->size(), axes);
  move_contents(op, 0, {}, [&](const Numbers& sizes) {
    Numbers strides = strides_of(sizes);
    std::int64_t first = 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      if (is_reversed[axis]) first += std::exchange(strides[axis], -strides[axis]) * (sizes[axis] - 1);
    }
    return strided_positions(sizes, first, strides);
  });
  set_range(op.output(), rearranged(range_of(op.input(0))));
}

}  // namespace graphlens::ops
