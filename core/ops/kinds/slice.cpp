#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/ops/kinds.h"
#include "core/types/array.h"

namespace graphlens::ops {
namespace {

/// Exporters write "to the end" as some huge number: the largest int64 or int32, or a billion.
constexpr std::int64_t beyond_any_size = 1'000'000'000;

/// What is taken of one axis of the input.
struct Cut {
  Dim first = 0;
  Dim length;
  std::int64_t step = 1;
};

std::vector<Cut> whole_cuts(const Dims& dims) {
  std::vector<Cut> cuts;
  for (const Dim& dim : dims) cuts.push_back({0, dim});
  return cuts;
}

/// Of evenly spaced positions, a cut along their one long axis is so too.
std::optional<ValueRange> cut_range(const Fact& from, std::span<const Cut> cuts) {
  std::optional<ValueRange> range = is_integer(from.type.dtype) || from.range ? range_of(from) : std::nullopt;
  if (!range) return range;
  const Dims& dims = *from.type.shape;
  const auto is_long = [](const Dim& dim) { return !dim.is(1); };
  if (range->step == 0 || std::ranges::count_if(dims, is_long) != 1)
    return rearranged(range, std::ranges::equal(cuts, dims, provably_equal, &Cut::length));
  const Cut& cut = cuts[static_cast<std::size_t>(std::ranges::find_if(dims, is_long) - dims.begin())];
  const Dim step = Dim(range->step) * cut.step;
  if (!step.is_number()) return std::nullopt;
  const Dim first = (range->step > 0 ? range->lowest : range->highest) + (cut.first * range->step);
  const Dim last = first + ((cut.length - 1) * step);
  return step.number() > 0 ? ValueRange{first, last, true, step.number()}
                           : ValueRange{last, first, true, step.number()};
}

/// `cuts` has one for each axis of the input, and `shape` as many elements as they take.
void set_cut(OpContext& op, std::size_t from, std::size_t to, std::span<const Cut> cuts, Dims shape) {
  op.set_shape(to, std::move(shape));
  if (std::ranges::all_of(cuts,
                          [](const Cut& cut) { return cut.first.is_number() && cut.length.is_number(); })) {
    move_contents(op, to, {from}, [&](const Numbers& /*sizes*/) {
      Numbers strides = strides_of(sizes_of(op, from));
      Numbers lengths;
      std::int64_t first = 0;
      for (std::size_t axis = 0; axis < cuts.size(); ++axis) {
        first += strides[axis] * cuts[axis].first.number();
        strides[axis] *= lengths.emplace_back(cuts[axis].length.number()) > 1 ? cuts[axis].step : 0;
      }
      return strided_positions(lengths, first, strides);
    });
  }
  if (!has_contents(op.output(to))) set_range(op.output(to), cut_range(op.input(from), cuts));
}

/// A start or an end as a position from 0, within [lowest, highest].
Dim clamp_position(const OpContext& op, const Dim& position, const Dim& size, const Dim& lowest,
                   const Dim& highest) {
  if (position.is_number() && !size.is_number() &&
      (position.number() >= beyond_any_size || position.number() <= -beyond_any_size))
    return position.number() > 0 ? highest : lowest;
  if (op.assume_at_least(position, 0)) return min(position, highest);
  const Dim from_end = max(position + size, lowest);
  return op.assume_at_least(position * -1)
             ? from_end
             : graphlens::select(less(position, 0), from_end, min(position, highest));
}

Cut cut_backwards(const OpContext& op, const Dim& size, const Subscript& range, bool clamps_start) {
  const std::int64_t step = range.step.number();
  // An empty axis has no first element to clamp to.
  const Dim front = !clamps_start ? Dim(-1) : op.assume_at_least(size) ? Dim(0) : min(size - 1, 0);
  const Dim first = range.start ? clamp_position(op, *range.start, size, front, size - 1) : size - 1;
  if (size.is(0)) return {0, 0, step};
  // Some runtimes read the largest int as "to the front" when going backwards.
  if (clamps_start && range.end && provably_at_most(INT32_MAX, *range.end)) return {first, Dim(), step};
  const Dim last = range.end ? clamp_position(op, *range.end, size, -1, size - 1) : -1;
  return {first, max(ceil_div(first - last, -step), 0), step};
}

Cut cut_axis(const OpContext& op, const Dim& size, const Subscript& range, bool clamps_start) {
  if (!range.step.is_number()) return {Dim(), Dim()};
  const std::int64_t step = range.step.number();
  if (step == 1 && !range.start && !range.end) return {0, size};
  if (step < 0) return cut_backwards(op, size, range, clamps_start);
  const Dim start = range.start.value_or(0);
  const Dim first = clamp_position(op, start, size, 0, size);
  const Dim last = range.end ? clamp_position(op, *range.end, size, 0, size) : size;
  Dim span = max(last - first, 0);
  // The same lengths in the forms that people write them in.
  if (last == size && !first.is(0) && op.assume_at_least(start * -1)) span = min(size, start * -1);
  if (provably_at_most(0, start) && !start.is(0)) span = max(last - start, 0);
  return {first, step >= beyond_any_size && !span.is_number() ? min(span, 1) : ceil_div(span, step), step};
}

void require_stride(const OpContext& op, const Argument& strides, const Dim& step, bool is_index) {
  if (is_index ? !provably_at_most(step, 0) : !step.is(0)) return;
  op.fail(Code::invalid_shape, {strides.blame()}, "has the strides {}, but {}", to_string(*strides.values),
          is_index ? "that of a single index must be positive" : "none may be 0");
}

Cut pick_index(const OpContext& op, std::size_t axis, const Dim& index) {
  const Dim size = op.dim(0, static_cast<std::int64_t>(axis));
  if (!index.is_known() && op.input(1).range) op.remarks().requirements.push_back({Cause::unknown_indices});
  for (const Relation& bound : {at_most(index + 1, size), at_most(index * -1, size)}) {
    op.require({bound}, Cause::index, {Blame::contents(1), Blame::dim(0, axis)}, [&] {
      return fmt::format("takes index {} on axis {} of {}, whose size is {}", index, axis, op.show(0), size);
    });
  }
  return {index + (less(index, 0) * size), 1};
}

Dims even_parts(const OpContext& op, const Split& parts, std::int64_t axis) {
  const Dim size = op.dim(parts.data, axis);
  const auto count = static_cast<std::int64_t>(op.output_count());
  Dims sizes(op.output_count(), parts.is_uneven ? ceil_div(size, count) : floor_div(size, count));
  const Dim before_last = sizes.front() * (count - 1);
  op.require({parts.is_uneven ? at_most(before_last, size) : multiple_of(size, count)}, Cause::blocks,
             {blame(op, {parts.data, axis})}, [&] {
               return fmt::format("cannot split axis {} of {} into {} equal parts", axis, op.show(parts.data),
                                  count);
             });
  if (parts.is_uneven) sizes.back() = size - before_last;
  return sizes;
}

Dims given_parts(const OpContext& op, const Split& parts, std::int64_t axis) {
  const Dim size = op.dim(parts.data, axis);
  Argument given = parts.sizes;
  if (!given.values) given.values.emplace(op.output_count());
  Dims sizes = *given.values;
  const std::initializer_list<Blame> blames{given.slot ? given.blame() : blame(op, {parts.data, axis}),
                                            blame(op, {parts.data, axis})};
  if (sizes.size() != op.output_count())
    op.fail(Code::shape_mismatch, blames, "has {} sizes, {}, but {} outputs", sizes.size(), to_string(sizes),
            op.output_count());
  const auto rest = parts.has_rest ? std::ranges::find(*given.values, Dim(-1)) : given.values->end();
  const bool has_rest = rest != given.values->end();
  if (has_rest) *rest = 0;
  const Dim total = std::ranges::fold_left(*sizes_in(op, given), Dim(0), std::plus());
  op.require({has_rest ? at_most(total, size) : same_size(total, size)}, Cause::fixed_axis, blames, [&] {
    return fmt::format("splits axis {} of {} into {}, which add up to {}", axis, op.show(parts.data),
                       to_string(sizes), total);
  });
  if (has_rest) sizes.begin()[rest - given.values->begin()] = size - total;
  return sizes;
}

}  // namespace

void slice(OpContext& op, std::span<const Subscript> subscripts, bool clamps_start) {
  const Dims& dims = *op.shape(0);
  std::vector<Cut> cuts;
  cuts.reserve(dims.size());
  Dims result;
  result.reserve(dims.size());
  for (const Subscript& subscript : subscripts) {
    const std::size_t axis = cuts.size();
    if (subscript.kind == Subscript::Kind::new_axis) {
      result.emplace_back(1);
    } else if (subscript.kind == Subscript::Kind::index) {
      cuts.push_back(pick_index(op, axis, *subscript.start));
    } else {
      result.push_back(cuts.emplace_back(cut_axis(op, dims[axis], subscript, clamps_start)).length);
    }
  }
  while (cuts.size() < dims.size()) result.push_back(cuts.emplace_back(0, dims[cuts.size()]).length);
  set_cut(op, 0, 0, cuts, std::move(result));
}

void strided_slice(OpContext& op, const Argument& begin, const Argument& end, const Argument& strides) {
  constexpr std::size_t mask_bits = 32;
  std::size_t count = 0;
  for (const Argument* list : {&begin, &end, &strides}) count = list->values ? list->values->size() : count;
  if (!op.shape(0) || (!begin.values && !end.values && !strides.values) || count >= mask_bits) return;
  const auto mask = [&](std::string_view name) { return static_cast<std::uint32_t>(op.integer(name, 0)); };
  const auto has = [&](std::string_view name, std::size_t i) { return ((mask(name) >> i) & 1U) != 0; };
  const auto entry = [&](const Argument& list, std::size_t i) {
    return list.values && i < list.values->size() ? (*list.values)[i] : Dim();
  };
  if (std::popcount(mask("ellipsis_mask")) > 1)
    op.fail_attribute("ellipsis_mask", "{}, which has more than one ellipsis", mask("ellipsis_mask"));
  std::size_t indexed = 0;
  for (std::size_t i = 0; i < count; ++i)
    indexed += has("ellipsis_mask", i) || has("new_axis_mask", i) ? 0 : 1;
  require_rank_at_least(op, 0, indexed);

  std::vector<Subscript> subscripts;
  for (std::size_t i = 0; i < count; ++i) {
    if (has("ellipsis_mask", i)) {
      subscripts.resize(subscripts.size() + op.shape(0)->size() - indexed);
      continue;
    }
    Subscript& subscript =
        subscripts.emplace_back(Subscript::Kind::new_axis, entry(begin, i), entry(end, i), entry(strides, i));
    if (has("new_axis_mask", i)) continue;
    const bool is_index = has("shrink_axis_mask", i);
    require_stride(op, strides, subscript.step, is_index);
    subscript.kind = is_index ? Subscript::Kind::index : Subscript::Kind::range;
    if (!is_index && has("begin_mask", i)) subscript.start.reset();
    if (has("end_mask", i)) subscript.end.reset();
  }
  slice(op, subscripts);
}

void take_block(OpContext& op, const Argument& begin, const Argument& sizes) {
  const Shape& ranked = begin.values ? begin.values : sizes.values ? sizes.values : op.shape(0);
  if (!ranked) return;
  std::vector<Cut> cuts = whole_cuts(dims_at_rank(op, 0, ranked->size()));
  const Dims starts = begin.values.value_or(Dims(cuts.size()));
  Dims lengths = sizes.values.value_or(Dims(cuts.size()));
  if (lengths.size() != cuts.size()) return;
  for (std::size_t axis = 0; axis < cuts.size(); ++axis) {
    const Dim size = cuts[axis].length;
    cuts[axis] = {starts[axis], lengths[axis].is(-1) ? size - starts[axis] : lengths[axis]};
    for (const Relation& bound : {at_most(0, starts[axis]), at_most(0, cuts[axis].length),
                                  at_most(starts[axis] + cuts[axis].length, size)}) {
      op.require({bound}, Cause::too_short, {sizes.blame(), begin.blame(), Blame::dim(0, axis)}, [&] {
        return fmt::format("takes {} from index {} on axis {} of {}, which does not lie within it",
                           lengths[axis], starts[axis], axis, op.show(0));
      });
    }
    lengths[axis] = cuts[axis].length;
  }
  set_cut(op, 0, 0, cuts, std::move(lengths));
}

void split(OpContext& op, const Split& parts) {
  Shape dims = op.shape(parts.data);
  if (!dims || op.output_count() == 0) return;
  const auto axis = single_axis(op, parts.axis, dims->size(), parts.data);
  for (std::size_t slot = 0; !axis && slot < op.output_count(); ++slot)
    op.set_shape(slot, Dims(dims->size()));
  if (!axis) return;
  std::vector<Cut> cuts = whole_cuts(*dims);
  std::size_t slot = 0;
  for (const Dim& size :
       (parts.sizes.is_given ? given_parts : even_parts)(op, parts, static_cast<std::int64_t>(*axis))) {
    (*dims)[*axis] = cuts[*axis].length = size;
    set_cut(op, parts.data, slot++, cuts, *dims);
    cuts[*axis].first = cuts[*axis].first + size;
  }
}

void unstack(OpContext& op, const Argument& axis) {
  Shape dims = op.shape(0);
  const auto position = dims ? single_axis(op, axis, dims->size()) : std::nullopt;
  if (!position) return;
  require_size(op, {0, static_cast<std::int64_t>(*position)}, static_cast<std::int64_t>(op.output_count()),
               "one for each output");
  std::vector<Cut> cuts = whole_cuts(*dims);
  dims->erase(dims->begin() + static_cast<std::ptrdiff_t>(*position));
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    cuts[*position] = {static_cast<std::int64_t>(slot), 1};
    set_cut(op, 0, slot, cuts, *dims);
  }
}

}  // namespace graphlens::ops
