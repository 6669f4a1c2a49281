#include <algorithm>
#include <tuple>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

constexpr std::size_t index_slot = 1;

void require_within(const OpContext& op, const ValueRange& range, std::size_t axis, const Dim& size,
                    Indices indices) {
  const Dim count = count_elements(op.shape(index_slot));
  const Dim least = indices == Indices::wrap ? size * -1 : Dim(0);
  const std::initializer_list<Blame> blames{Blame::contents(index_slot), Blame::dim(0, axis)};
  for (const auto& [index, bound] : {std::pair(range.highest, at_most(range.highest + 1, size)),
                                     {range.lowest, at_most(least, range.lowest)}}) {
    if (!size.is_known() || count.is(0) || (index.is_known() && decide(bound) == true)) continue;
    if (!range.is_reached || !index.is_known()) {
      op.remarks().requirements.push_back({Cause::unknown_indices, {}, blames});
      continue;
    }
    Condition fits{bound};
    if (count.is_symbolic() && !at_least_unless_empty(count, 1)) fits.push_back(same_size(count, 0));
    if (op.needs(fits, Cause::index, blames) || indices == Indices::unchecked) continue;
    op.fail(Code::shape_mismatch, blames, "takes index {} on axis {} of {}, which has only {}", index, axis,
            op.show(0), size);
  }
}

/// Element `i` of the indices goes with axis `first_axis + i % depth` of the data.
void require_in_range(const OpContext& op, const Dims& data, std::size_t first_axis, std::size_t depth,
                      Indices indices) {
  const Fact& given = op.input(index_slot);
  if (const auto range = depth == 1 || given.range ? range_of(given) : std::nullopt) {
    for (std::size_t place = 0; place < depth; ++place) {
      require_within(op,
                     range->columns.size() == depth ? range->columns[place] : *rearranged(range, depth == 1),
                     first_axis + place, data[first_axis + place], indices);
    }
    return;
  }
  if (const Dim& size = data[first_axis];
      depth == 1 && size.is_symbolic() && !at_least_unless_empty(size, 1)) {
    std::ignore = op.needs({{at_most(1, size), same_size(count_elements(given.type.shape), 0)}}, Cause::index,
                           {{Blame::dim(0, first_axis)}});
  }
  for (std::size_t i = 0; given.elements && i < given.elements->size(); ++i) {
    const Dim& index = (*given.elements)[i];
    const std::size_t axis = first_axis + (i % depth);
    if (index.is_known()) require_within(op, {index, index}, axis, data[axis], indices);
  }
}

/// Counted from 0. Nothing unless all are known, and within an axis of that size.
std::optional<Numbers> known_indices(const OpContext& op, const Dim& size, Indices indices) {
  auto numbers =
      op.folding() != nullptr ? op.folding()->input(index_slot).integers() : op.numbers(index_slot);
  if (!numbers || !size.is_number()) return std::nullopt;
  for (std::int64_t& index : *numbers) {
    const std::int64_t written = index;
    if (index < 0 && indices == Indices::wrap) index += size.number();
    if (index >= 0 && index < size.number()) continue;
    if (op.folding() != nullptr) throw NearMiss("the index {} is outside an axis of size {}", written, size);
    return std::nullopt;
  }
  return numbers;
}

}  // namespace

void gather(OpContext& op, const Shape& data, const Argument& axis, std::size_t batch_axes, Indices indices) {
  const Shape& picks = op.shape(index_slot);
  if (!data) return;
  require_rank_at_least(op, index_slot, batch_axes);
  for (std::int64_t shared = 0; std::cmp_less(shared, batch_axes); ++shared)
    require_equal(op, {0, shared}, {index_slot, shared}, "the batch");
  const auto position = single_axis(op, axis, data->size());
  if (!position) {
    if (picks && data->size() > batch_axes)
      op.set_shape(0, Dims(data->size() + picks->size() - 1 - batch_axes));
    return;
  }
  if (*position < batch_axes)
    op.fail_attribute("batch_dims", "{}, but gathers along axis {}, which is then a batch axis", batch_axes,
                      *position);
  require_in_range(op, *data, *position, 1, indices);
  const Dims before(std::from_range, std::span(*data).first(*position));
  op.set_shape(0, join_shapes(join_shapes(before, trailing_shape(picks, batch_axes)),
                              trailing_shape(data, *position + 1)));

  const bool may_move = batch_axes == 0 && data == op.shape(0) && sizes_to_compute(op, op.output(), {});
  if (const auto picked = may_move ? known_indices(op, (*data)[*position], indices) : std::nullopt) {
    move_contents(op, 0, {}, [&](const Numbers& /*sizes*/) {
      const Numbers sizes = sizes_of(op, 0);
      const std::int64_t run = strides_of(sizes)[*position];
      Numbers positions;
      for (std::int64_t row = 0; std::cmp_less(row, count_of(sizes)); row += run * sizes[*position]) {
        for (const std::int64_t index : *picked)
          positions.append_range(strided_positions({run}, row + (index * run), {1}));
      }
      return positions;
    });
  }
  if (op.input(0).range || op.input(index_slot).range)
    set_range(op.output(), rearranged(range_of(op.input(0)), false));
}

Shape picked_slices(const OpContext& op, std::int64_t batch_axes, Indices indices) {
  require_rank_at_least(op, index_slot, 1);
  const Shape& data = op.shape(0);
  const Shape& picks = op.shape(index_slot);
  if (!data || !picks || !picks->back().is_number()) return std::nullopt;
  const std::int64_t depth = picks->back().number();
  if (batch_axes < 0 || (batch_axes > 0 && batch_axes >= std::min(std::ssize(*data), std::ssize(*picks))))
    op.fail_attribute("batch_dims", "{}, but that must be 0 or more, and less than the ranks of {} and {}",
                      batch_axes, op.show(0), op.show(index_slot));
  if (depth > std::ssize(*data) - batch_axes) {
    op.fail(Code::shape_mismatch, {Blame::dim(index_slot, picks->size() - 1), Blame::shape(0)},
            "has indices {} of depth {}, but {} has only {} axes to index", op.show(index_slot), depth,
            op.show(0), std::ssize(*data) - batch_axes);
  }
  require_in_range(op, *data, static_cast<std::size_t>(batch_axes), static_cast<std::size_t>(depth), indices);
  return join_shapes(Dims(picks->begin(), picks->end() - 1),
                     trailing_shape(data, static_cast<std::size_t>(batch_axes + depth)));
}

std::optional<std::size_t> require_element_indices(const OpContext& op, const Argument& axis) {
  const Shape& data = op.shape(0);
  const auto position = data ? single_axis(op, axis, data->size()) : std::nullopt;
  if (!position) return position;
  require_rank(op, index_slot, data->size());
  require_in_range(op, *data, *position, 1, Indices::wrap);
  for (std::size_t other = 0; other < data->size(); ++other) {
    if (other == *position) continue;
    op.require({at_most(op.dim(index_slot, static_cast<std::int64_t>(other)), (*data)[other])}, Cause::index,
               {Blame::dim(index_slot, other), Blame::dim(0, other)}, [&] {
                 return fmt::format("has indices {} that are larger than {} on axis {}", op.show(index_slot),
                                    op.show(0), other);
               });
  }
  return position;
}

void gather_elements(OpContext& op, const Argument& axis) {
  const auto position = require_element_indices(op, axis);
  op.set_shape(0, op.shape(index_slot));
  if (!position || !sizes_to_compute(op, op.output(), {})) return;
  const auto picked = known_indices(op, (*op.shape(0))[*position], Indices::wrap);
  if (!picked) return;
  move_contents(op, 0, {}, [&](const Numbers& sizes) {
    Numbers strides = strides_of(sizes_of(op, 0));
    const std::int64_t stride = std::exchange(strides[*position], 0);
    Numbers positions = strided_positions(sizes, 0, strides);
    for (std::size_t at = 0; at < positions.size(); ++at) positions[at] += (*picked)[at] * stride;
    return positions;
  });
}

}  // namespace graphlens::ops
