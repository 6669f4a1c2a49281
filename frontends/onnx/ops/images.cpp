#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

Dim scaled(const Dim& size, double scale) {
  constexpr double largest = 1U << 24U;
  if (size.is_number()) {
    const double exact = std::floor(static_cast<double>(size.number()) * scale);
    const float rounded = std::floor(static_cast<float>(size.number()) * static_cast<float>(scale));
    // Runtimes multiply in float32 and libonnx in float64; where that matters, the size is not certain.
    return exact == rounded && exact < largest ? Dim(static_cast<std::int64_t>(exact)) : Dim();
  }
  constexpr std::int64_t denominator = 256;
  const double numerator = scale * denominator;
  return numerator == std::floor(numerator) && numerator < largest
             ? floor_div(size * static_cast<std::int64_t>(numerator), denominator)
             : Dim();
}

void require_one_for_each(OpContext& op, std::size_t slot, std::size_t axis_count) {
  const Shape& shape = op.shape(slot);
  if (shape && !conflict(product(*shape), static_cast<std::int64_t>(axis_count))) {
    expect_vector(op, slot);
    return;
  }
  require_rank(op, slot, 1);
  require_size(op, {slot, 0}, static_cast<std::int64_t>(axis_count), "one for each resized axis");
}

/// The new size of each of the axes.
Dims sizes_by_scales(OpContext& op, std::size_t slot, const Numbers& axes) {
  auto scales = reals_of(op.input(slot));
  if (const Attribute* written = op.attribute("scales")) {
    if (written->reals().size() != axes.size())
      op.fail_attribute("scales", "with {} values for {}", written->reals().size(), op.show(0));
    scales.emplace(written->reals().begin(), written->reals().end());
  }
  require_one_for_each(op, slot, axes.size());
  if (scales && std::ranges::any_of(*scales, [](double scale) { return !(scale > 0); })) {
    op.fail(Code::invalid_shape, {Blame::contents(slot)}, "has a scale that is not positive");
  }
  const auto whole_scales = elements_of(op.input(slot));
  Dims sizes(axes.size());
  // The region of interest then scales the output too.
  if (op.string("coordinate_transformation_mode", "") == "tf_crop_and_resize") return sizes;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (scales) {
      sizes[i] = scaled(op.dim(0, axes[i]), (*scales)[i]);
    } else if (whole_scales) {
      sizes[i] = op.dim(0, axes[i]) * (*whole_scales)[i];
    }
  }
  return sizes;
}

Dims sizes_as_given(OpContext& op, std::size_t slot, const Numbers& axes) {
  require_one_for_each(op, slot, axes.size());
  Dims sizes = sizes_in(op, from_input(op, slot)).value_or(Dims(axes.size()));
  for (std::size_t i = 0; i < axes.size() && i < sizes.size(); ++i) {
    // No scale makes something of nothing, or the other way round.
    const Dim from = op.dim(0, axes[i]);
    for (const auto& [one, other] : {std::pair(from, sizes[i]), {sizes[i], from}}) {
      if (!at_least_unless_empty(one, 1)) {
        op.require({at_most(1, one), same_size(other, 0)}, Cause::too_short,
                   {Blame::contents(slot), Blame::shape(0)}, [&] {
                     return fmt::format("cannot resize axis {} of {} to {}", axes[i], op.show(0), sizes[i]);
                   });
      }
    }
  }
  return op.string("keep_aspect_ratio_policy", "stretch") == "stretch" ? sizes : Dims(axes.size());
}

void resize(OpContext& op) {
  const bool has_sizes_port = op.schema().inputs.size() > 2;
  if (has_sizes_port) {
    require_one_of(op, "mode", {"nearest", "linear", "cubic"});
    require_one_of(op, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    require_one_of(op, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    require_one_of(op, "coordinate_transformation_mode",
                   {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric",
                    "tf_half_pixel_for_nn", "tf_crop_and_resize"});
  }
  const std::size_t scales = has_sizes_port ? 2 : 1;
  constexpr std::size_t sizes = 3;
  // An empty tensor counts as absent: opset 11 has no other way to skip the scales.
  const auto is_given = [&](std::size_t slot) { return op.has_input(slot) && !op.dim(slot, 0).is(0); };
  if (has_sizes_port && !is_given(scales) && !is_given(sizes))
    op.fail(Code::arity, {}, "is given neither scales nor sizes");
  if (is_given(scales) && is_given(sizes) && op.dim(scales, 0).is_number() && op.dim(sizes, 0).is_number()) {
    op.fail(Code::arity, {Blame::shape(sizes), Blame::shape(scales)},
            "is given both scales and sizes; only one may be");
  }

  Shape dims = op.shape(0);
  auto axes = op.integers("axes");
  if (!dims && !axes && is_given(sizes) && !is_given(scales)) dims = shape_from_contents(op, sizes);
  if (!dims) return;
  if (!axes) std::ranges::iota(axes.emplace(dims->size()), 0);
  axis_flags(op, *axes, dims->size());
  const bool by_sizes = is_given(sizes) && (!is_given(scales) || op.dim(sizes, 0).is_number());
  Dims resized(axes->size());
  if (by_sizes) resized = sizes_as_given(op, sizes, *axes);
  if (!is_given(sizes)) resized = sizes_by_scales(op, scales, *axes);
  for (std::size_t i = 0; i < axes->size(); ++i)
    (*dims)[normalize_axis(op, (*axes)[i], dims->size())] = resized[i];
  op.set_shape(0, std::move(dims));
}

void grid_sample(OpContext& op) {
  require_rank_at_least(op, 0, 3);
  const Shape& dims = op.shape(0);
  if (!dims) return;
  require_rank(op, 1, dims->size());
  require_size(op, {1, -1}, std::ssize(*dims) - 2, "one coordinate for each spatial axis");
  Dims result{require_equal(op, {0, 0}, {1, 0}, "batch size"), (*dims)[1]};
  for (std::int64_t axis = 1; axis + 1 < std::ssize(*dims); ++axis) result.push_back(op.dim(1, axis));
  op.set_shape(0, std::move(result));
}

void non_max_suppression(OpContext& op) {
  constexpr std::size_t boxes = 0;
  constexpr std::size_t scores = 1;
  require_rank(op, boxes, 3);
  require_rank(op, scores, 3);
  require_size(op, {boxes, 2}, 4, "the coordinates of a box");
  require_equal(op, {boxes, 0}, {scores, 0}, "batch size");
  require_equal(op, {boxes, 1}, {scores, 2}, "the number of boxes");
  op.set_shape(0, Dims{Dim(), 3});
}

void roi_align(OpContext& op) {
  constexpr std::size_t regions = 1;
  constexpr std::size_t batch_indices = 2;
  require_one_of(op, "mode", {"avg", "max"});
  require_rank(op, 0, 4);
  require_rank(op, regions, 2);
  require_rank(op, batch_indices, 1);
  require_size(op, {regions, 1}, 4, "the coordinates of a region, without its batch index");
  if (const auto range = range_of(op.input(batch_indices)); range && range->is_reached) {
    op.require({at_most(range->highest + 1, op.dim(0, 0)), same_size(op.dim(batch_indices, 0), 0)},
               Cause::index, {Blame::contents(batch_indices), Blame::dim(0, 0)},
               [&] { return fmt::format("takes a region from image {} of {}", range->highest, op.show(0)); });
  }
  op.set_shape(0, Dims{require_equal(op, {regions, 0}, {batch_indices, 0}, "the number of regions"),
                       op.dim(0, 1), op.integer("output_height", 1), op.integer("output_width", 1)});
}

constexpr auto image_table = std::to_array<Binding>({
    {"GridSample", grid_sample},
    {"NonMaxSuppression", non_max_suppression},
    {"Resize Upsample", resize, 7},
    {"RoiAlign", roi_align},
});

}  // namespace

std::span<const Binding> image_rules() { return image_table; }

}  // namespace graphlens::onnx
