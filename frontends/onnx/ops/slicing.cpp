#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

/// Joins the inputs' contents, given as one list each, along the axis.
template <class T>
std::optional<std::vector<T>> join_contents(const OpContext& op, std::size_t blocks,
                                            std::optional<std::vector<T>> (*contents_of)(const Fact&)) {
  std::vector<std::vector<T>> parts;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    auto part = contents_of(op.input(slot));
    if (!part) return std::nullopt;
    parts.push_back(*std::move(part));
  }
  std::vector<T> joined;
  for (std::size_t block = 0; block < blocks; ++block) {
    for (const std::vector<T>& part : parts)
      joined.append_range(std::span(part).subspan(block * (part.size() / blocks), part.size() / blocks));
  }
  return joined;
}

void concat_contents(OpContext& op, std::size_t axis) {
  const auto shape = small_shape(op.output().type.shape);
  if (!shape || element_count(*shape) == 0) return;
  const auto blocks = static_cast<std::size_t>(element_count(std::span(*shape).first(axis)).value_or(0));
  if (is_float(op.dtype(0))) op.output().reals = join_contents(op, blocks, reals_of);
  if (!op.output().reals) op.output().elements = join_contents(op, blocks, elements_of);
}

bool is_empty(const Shape& shape) { return shape && std::ranges::contains(*shape, Dim(0)); }

void concat(OpContext& op) {
  // Runtimes let an empty input have any shape, so the others are compared among themselves.
  std::size_t first = 0;
  while (first < op.input_count() && (!op.shape(first) || is_empty(op.shape(first)))) ++first;
  if (first == op.input_count()) first = 0;
  Shape result = op.shape(first);
  if (!result) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 1), result->size());
  // For each axis, the input that says most about it.
  std::vector<std::size_t> best(result->size(), first);
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const Shape& shape = op.shape(slot);
    if (slot == first || (is_empty(shape) && !is_empty(op.shape(first)))) continue;
    if (shape && shape->size() != result->size()) {
      op.fail(Code::shape_mismatch, {Blame::shape(slot), Blame::shape(first)},
              "joins {} and {}, which differ in rank", op.show(first), op.show(slot));
    }
    for (std::size_t other = 0; other < result->size(); ++other) {
      const auto at = static_cast<std::int64_t>(other);
      Dim& size = (*result)[other];
      const Dim joined =
          other == axis ? size + op.dim(slot, at)
                        : require_equal(op, {best[other], at}, {slot, at}, "every axis but the joined one");
      if (joined != size) best[other] = slot;
      size = joined;
    }
  }
  op.set_shape(0, std::move(result));
  concat_contents(op, axis);
}

Dims split_evenly(const OpContext& op, std::size_t axis) {
  const Dim size = op.dim(0, static_cast<std::int64_t>(axis));
  const auto parts = static_cast<std::int64_t>(op.output_count());
  const auto asked = op.integer("num_outputs");
  if (asked && *asked != parts) op.fail_attribute("num_outputs", "{}, but {} outputs", *asked, parts);
  if (!asked && op.version() >= 18)
    op.fail(Code::missing_attribute, {}, "has neither the input 'split' nor the attribute 'num_outputs'");
  // From opset 18 the last part may be smaller.
  Dims sizes(op.output_count(), asked ? ceil_div(size, parts) : floor_div(size, parts));
  if (asked) sizes.back() = size - (sizes.front() * (parts - 1));
  if (asked ? provably_less(sizes.back(), 0) && size.is_number() : conflict(sizes.front() * parts, size)) {
    op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "cannot split axis {} of {} into {} equal parts",
            axis, op.show(0), parts);
  }
  return sizes;
}

Dims split_sizes(const OpContext& op, std::size_t axis) {
  const auto written = op.integers("split");
  if (!written && !op.has_input(1)) return split_evenly(op, axis);
  if (op.attribute("num_outputs") != nullptr)
    op.fail_attribute("num_outputs", "as well as the input 'split'; only one may be given");
  const Dims sizes = written ? Dims(written->begin(), written->end())
                             : shape_from_contents(op, 1).value_or(Dims(op.output_count()));
  const std::vector<Blame> blames =
      written ? std::vector{Blame::dim(0, axis)} : std::vector{Blame::contents(1), Blame::dim(0, axis)};
  if (sizes.size() != op.output_count())
    op.fail(Code::shape_mismatch, blames, "has {} sizes, {}, but {} outputs", sizes.size(), to_string(sizes),
            op.output_count());
  if (std::ranges::any_of(sizes, [](const Dim& size) { return provably_less(size, 0); })) {
    op.fail(Code::invalid_shape, {blames.front()}, "has the sizes {}, of which one is negative",
            to_string(sizes));
  }
  const Dim total = std::accumulate(sizes.begin(), sizes.end(), Dim(0));
  if (conflict(total, op.dim(0, static_cast<std::int64_t>(axis)))) {
    op.fail(Code::shape_mismatch, blames, "splits axis {} of {} into {}, which add up to {}", axis,
            op.show(0), to_string(sizes), total);
  }
  return sizes;
}

void split(OpContext& op) {
  const Shape& dims = op.shape(0);
  if (!dims) return;
  const std::size_t axis = normalize_axis(op, op.integer("axis", 0), dims->size());
  Dim offset = 0;
  std::size_t slot = 0;
  for (const Dim& size : split_sizes(op, axis)) {
    Dims part = *dims;
    part[axis] = size;
    op.set_shape(slot, std::move(part));
    if (offset.is_number() && provably_at_most(offset + size, (*dims)[axis])) {
      move_contents(op.input(0), op.output(slot), [&](Numbers index) {
        index[axis] += offset.number();
        return index;
      });
    }
    offset = offset + size;
    ++slot;
  }
}

/// Exporters write "to the end" as some huge number: the largest int64 or int32, or a billion.
constexpr std::int64_t beyond_any_size = 1'000'000'000;

/// A start or an end as a position from 0, within [lowest, highest].
Dim clamp_position(const Dim& position, const Dim& size, const Dim& lowest, const Dim& highest) {
  if (position.is_number() && !size.is_number()) {
    if (position.number() >= beyond_any_size) return highest;
    if (position.number() <= -beyond_any_size) return lowest;
  }
  if (provably_at_most(0, position)) return min(position, highest);
  return provably_less(position, 0) ? max(position + size, lowest) : Dim();
}

struct Stride {
  Dim first;
  Dim length;
};

Stride slice_axis(const Dim& size, const Dim& start, const Dim& end, std::int64_t step) {
  if (step < 0) {
    const Dim first = clamp_position(start, size, 0, size - 1);
    // Some runtimes read the largest int as "to the front" when going backwards.
    if (size.is(0) || (end.is_number() && end.number() >= INT32_MAX))
      return {first, size.is(0) ? Dim(0) : Dim()};
    return {first, max(ceil_div(first - clamp_position(end, size, -1, size - 1), -step), 0)};
  }
  const Dim first = clamp_position(start, size, 0, size);
  const Dim last = clamp_position(end, size, 0, size);
  Dim span = max(last - first, 0);
  // The same lengths in the forms that people write them in.
  if (last == size && provably_less(start, 0) && !first.is(0)) span = min(size, start * -1);
  if (provably_at_most(0, start) && !start.is(0)) span = max(last - start, 0);
  return {first, step >= beyond_any_size && !span.is_number() ? min(span, 1) : ceil_div(span, step)};
}

/// One of Slice's lists, each element of which may be unknown; nothing if even its length is.
Shape slice_list(const OpContext& op, std::string_view attribute, std::size_t slot) {
  if (const auto numbers = op.integers(attribute)) return Dims(numbers->begin(), numbers->end());
  if (!op.has_input(slot)) return std::nullopt;
  require_rank(op, slot, 1);
  if (slot > 1) require_equal(op, {1, 0}, {slot, 0}, "the number of sliced axes");
  return shape_from_contents(op, slot);
}

void slice(OpContext& op) {
  const Shape starts = slice_list(op, "starts", 1);
  const Shape ends = slice_list(op, "ends", 2);
  const Shape listed_axes = slice_list(op, "axes", 3);
  const Shape steps = slice_list(op, "steps", 4);
  const Shape& dims = op.shape(0);
  if (steps && std::ranges::contains(*steps, Dim(0)))
    op.fail(Code::invalid_shape, {Blame::contents(4)}, "has a step of 0");
  if (!dims) return;
  op.set_shape(0, Dims(dims->size()));

  auto axes = listed_axes ? numbers_of(*listed_axes) : std::nullopt;
  if (!listed_axes && !op.has_input(3) && starts) std::ranges::iota(axes.emplace(starts->size()), 0);
  if (!axes) return;
  if ((starts && starts->size() != axes->size()) || (ends && ends->size() != axes->size())) {
    op.fail(Code::invalid_attribute, {}, "has starts, ends and axes of different lengths");
  }
  axis_flags(op, *axes, dims->size(), op.has_input(3) ? 3 : 1);

  Dims result = *dims;
  Dims firsts(dims->size(), 0);
  Numbers strides(dims->size(), 1);
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const std::size_t axis = normalize_axis(op, (*axes)[i], dims->size());
    const Dim unit_or_unknown = op.has_input(4) ? Dim() : Dim(1);
    const Dim step = steps && i < steps->size() ? (*steps)[i] : unit_or_unknown;
    const Stride stride = starts && ends && step.is_number()
                              ? slice_axis((*dims)[axis], (*starts)[i], (*ends)[i], step.number())
                              : Stride();
    result[axis] = stride.length;
    firsts[axis] = stride.first;
    if (step.is_number()) strides[axis] = step.number();
  }
  op.set_shape(0, std::move(result));
  if (const auto offsets = numbers_of(firsts)) {
    move_contents(op.input(0), op.output(), [&](Numbers index) {
      for (std::size_t axis = 0; axis < index.size(); ++axis)
        index[axis] = (*offsets)[axis] + (index[axis] * strides[axis]);
      return index;
    });
  }
}

void pad(OpContext& op) {
  require_one_of(op, "mode", {"constant", "reflect", "edge", "wrap"});
  require_single(op, 2);
  const Shape& dims = op.shape(0);
  const auto written = op.integers("pads");
  const Shape pads = written ? Dims(written->begin(), written->end()) : shape_from_contents(op, 1);
  if (!dims) return;
  op.set_shape(0, Dims(dims->size()));
  auto axes = op.numbers(3);
  if (!op.has_input(3)) std::ranges::iota(axes.emplace(dims->size()), 0);
  if (!axes) return;
  axis_flags(op, *axes, dims->size(), 3);
  if (pads && pads->size() != 2 * axes->size()) {
    if (written)
      op.fail_attribute("pads", "with {} values, but {} needs {}", pads->size(), op.show(0),
                        2 * axes->size());
    op.fail(Code::shape_mismatch, {Blame::shape(1), Blame::shape(0)},
            "has {} pads, but needs {}: two for each padded axis of {}", pads->size(), 2 * axes->size(),
            op.show(0));
  }
  Dims result = *dims;
  for (std::size_t i = 0; i < axes->size(); ++i) {
    const std::size_t axis = normalize_axis(op, (*axes)[i], dims->size());
    result[axis] = pads ? result[axis] + (*pads)[i] + (*pads)[i + axes->size()] : Dim();
    if (result[axis].is_number() && result[axis].number() < 0) {
      op.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "crops axis {} of {} to a size of {}", axis,
              op.show(0), result[axis]);
    }
  }
  op.set_shape(0, std::move(result));
}

void trilu(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  require_single(op, 1);
  op.set_shape(0, op.shape(0));
}

constexpr auto slicing_table = std::to_array<Rule>({
    {"Concat", concat},
    {"Pad", pad, 2},
    {"Slice", slice},
    {"Split", split, 2},
    {"Trilu", trilu},
});

}  // namespace

std::span<const Rule> slicing_rules() { return slicing_table; }

}  // namespace graphlens::onnx
