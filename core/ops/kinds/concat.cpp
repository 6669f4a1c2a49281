#include <algorithm>
#include <ranges>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

bool is_empty(const Shape& shape) { return shape && std::ranges::contains(*shape, Dim(0)); }

/// Each part gives one run of elements for each index of the axes before `axis`.
void join_contents(OpContext& op, Inputs parts, std::size_t axis) {
  move_contents(op, 0, parts, [&](const Numbers& sizes) {
    const auto rows = static_cast<std::int64_t>(count_of(std::span(sizes).first(axis)));
    Numbers counts;
    for (std::size_t i = 0; i < parts.count; ++i)
      counts.push_back(static_cast<std::int64_t>(count_of(sizes_of(op, parts.first + i))));
    Numbers positions;
    for (std::int64_t row = 0; row < rows; ++row) {
      std::int64_t start = 0;
      for (const std::int64_t count : counts) {
        for (std::int64_t i = 0; i < count / rows; ++i)
          positions.push_back(start + (row * (count / rows)) + i);
        start += count;
      }
    }
    return positions;
  });
  if (has_contents(op.output()) || !is_integer(op.output().type.dtype)) return;
  std::optional<ValueRange> all = rearranged(range_of(op.input(parts.first)));
  for (std::size_t slot = parts.first; all && slot < parts.first + parts.count; ++slot) {
    const auto range = range_of(op.input(slot));
    const bool is_reached = range && all->is_reached && range->is_reached &&
                            at_least_unless_empty(count_elements(op.shape(slot)), 1);
    all = range ? std::optional(ValueRange{min(all->lowest, range->lowest), max(all->highest, range->highest),
                                           is_reached})
                : std::nullopt;
  }
  const Dims& joined = *op.output().type.shape;
  const auto is_column = [&](std::size_t slot) {
    return op.shape(slot) && (op.shape(slot)->size() < joined.size() || op.shape(slot)->back().is(1));
  };
  const auto slots = std::views::iota(parts.first, parts.first + parts.count);
  if (all && axis + 1 == joined.size() && std::ranges::all_of(slots, is_column)) {
    for (const std::size_t slot : slots) all->columns.push_back(*rearranged(range_of(op.input(slot))));
  }
  set_range(op.output(), all);
}

/// The size that the parts share on an axis that they are not joined along.
Dim shared_size(const OpContext& op, std::span<const std::size_t> slots, std::int64_t axis,
                bool skips_empty) {
  const auto may_be_skipped = [&](std::size_t slot) {
    const Dims dims = op.shape(slot).value_or(Dims(1));
    return skips_empty && !std::ranges::all_of(dims, [&](const Dim& dim) { return op.assume_at_least(dim); });
  };
  const auto differs = [&](std::size_t slot) { return op.dim(slot, axis) != op.dim(slots.front(), axis); };
  if (std::ranges::none_of(slots, differs)) return op.dim(slots.front(), axis);

  std::size_t best = slots.front();
  for (const std::size_t slot : slots) {
    const Dim a = op.dim(best, axis);
    const Dim b = op.dim(slot, axis);
    Condition agree{same_size(a, b)};
    for (const std::size_t part : {best, slot}) {
      const Dim count = count_elements(op.shape(part));
      if (!conflict(a, b) && count.is_known() && may_be_skipped(part)) agree.push_back(same_size(count, 0));
    }
    if (!op.needs(agree, Cause::equal_sizes, {{blame(op, {slot, axis}), blame(op, {best, axis})}}))
      require_equal(op, {best, axis}, {slot, axis}, "every axis but the joined one");
    const bool says_more = op.may_assume_nonempty() ? merge(a, b) != a : may_be_skipped(best) && b.is_known();
    if (says_more) best = slot;
  }
  op.remarks().assumes_nonempty |= skips_empty;
  return op.may_assume_nonempty() || !may_be_skipped(best) ? op.dim(best, axis) : Dim();
}

/// `slots` are the parts that are not skipped as empty.
Dim joined_size(const OpContext& op, Inputs parts, std::span<const std::size_t> slots, std::int64_t axis,
                std::size_t rank) {
  Dim size = 0;
  for (std::size_t slot = parts.first; slot < parts.first + parts.count; ++slot) {
    if (std::ranges::binary_search(slots, slot)) {
      size = size + op.dim(slot, axis);
    } else if (has_rank(op, slot, rank) && !op.dim(slot, axis).is(0)) {
      // An empty part counts along the joined axis only if it fits the others.
      return {};
    }
  }
  return size;
}

}  // namespace

void concat(OpContext& op, Inputs parts, const Argument& axis, bool skips_empty) {
  std::vector<std::size_t> slots;
  for (const bool takes_empty : {!skips_empty, true}) {
    for (std::size_t slot = parts.first; slot < parts.first + parts.count; ++slot) {
      if (takes_empty || !is_empty(op.shape(slot))) slots.push_back(slot);
    }
    if (!slots.empty()) break;
  }
  const auto ranked =
      std::ranges::find_if(slots, [&](std::size_t slot) { return op.shape(slot).has_value(); });
  if (ranked == slots.end()) return;
  Dims result(op.shape(*ranked)->size());
  const auto joined = single_axis(op, axis, result.size(), *ranked);
  for (const std::size_t slot : slots) {
    if (!op.shape(slot) || has_rank(op, slot, result.size())) continue;
    op.fail(Code::shape_mismatch, {Blame::shape(slot), Blame::shape(*ranked)},
            "joins {} and {}, which differ in rank", op.show(*ranked), op.show(slot));
  }
  for (std::int64_t other = 0; joined && other < std::ssize(result); ++other) {
    result.begin()[other] = std::cmp_equal(other, *joined)
                                ? joined_size(op, parts, slots, other, result.size())
                                : shared_size(op, slots, other, skips_empty);
  }
  op.set_shape(0, std::move(result));
  if (joined) join_contents(op, parts, *joined);
}

void stack(OpContext& op, const Argument& axis) {
  Shape dims = require_same_shape(op, 0, op.input_count());
  const auto position = dims ? single_axis(op, axis, dims->size() + 1) : std::nullopt;
  if (!position) return;
  // A scalar that is stacked may have lost its rank on the way.
  if (dims->empty() && is_integer(op.output().type.dtype)) {
    op.output().elements.emplace();
    for (std::size_t slot = 0; slot < op.input_count(); ++slot)
      op.output().elements->push_back(op.scalar(slot));
  }
  dims->insert(dims->begin() + static_cast<std::ptrdiff_t>(*position),
               static_cast<std::int64_t>(op.input_count()));
  op.set_shape(0, std::move(dims));
  join_contents(op, {0, op.input_count()}, *position);
}

}  // namespace graphlens::ops
