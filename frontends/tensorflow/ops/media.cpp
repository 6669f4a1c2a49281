#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

Dims image_size_in(const OpContext& op, std::size_t slot) {
  require_rank(op, slot, 1);
  require_size(op, {slot, 0}, 2, "a height and a width");
  return sizes_in(op, slot).value_or(Dims(2));
}

void infer_resize(OpContext& op) {
  const Dims images = dims_at_rank(op, 0, 4);
  const Dims size = image_size_in(op, 1);
  for (const Dim& side : size) {
    if (at_least_unless_empty(side, 1)) continue;
    op.require({at_most(1, side)}, Cause::too_short, {Blame::contents(1)},
               [&] { return fmt::format("cannot resize {} to {}", op.show(0), to_string(size)); });
  }
  op.set_shape(0, Dims{images[0], size[0], size[1], images[3]});
}

void infer_warp(OpContext& op) {
  const Dims images = dims_at_rank(op, 0, 4);
  const Dims size = image_size_in(op, 2);
  op.set_shape(0, Dims{images[0], size[0], size[1], images[3]});
}

void infer_resize_gradient(OpContext& op) { op.set_shape(0, dims_at_rank(op, 1, 4)); }

void infer_crop_and_resize(OpContext& op) {
  const Dims images = dims_at_rank(op, 0, 4);
  require_rank(op, 1, 2);
  require_rank(op, 2, 1);
  require_size(op, {1, 1}, 4, "a box's corners");
  const Dims size = image_size_in(op, 3);
  op.set_shape(0,
               Dims{require_equal(op, {1, 0}, {2, 0}, "the number of boxes"), size[0], size[1], images[3]});
}

void infer_suppression(OpContext& op) {
  require_rank(op, 0, 2);
  require_rank(op, 1, 1);
  require_size(op, {0, 1}, 4, "a box's corners");
  require_equal(op, {0, 0}, {1, 0}, "the number of boxes");
  const Dim count = op.flag("pad_to_max_output_size") ? size_in(op, 2) : Dim();
  infer_scalars(op);
  op.set_shape(0, Dims{count});
  if (op.output_count() == 3) op.set_shape(1, Dims{count});
}

void infer_combined_suppression(OpContext& op) {
  require_rank(op, 0, 4);
  require_rank(op, 1, 3);
  const Dim batch = require_equal(op, {0, 0}, {1, 0}, "the batch");
  const Dim count =
      op.flag("pad_per_class") ? min(size_in(op, 3), size_in(op, 2) * op.dim(1, 2)) : size_in(op, 3);
  op.set_shape(0, Dims{batch, count, 4});
  op.set_shape(1, Dims{batch, count});
  op.set_shape(2, Dims{batch, count});
  op.set_shape(3, Dims{batch});
}

/// Unknown unless the attribute is positive.
Dim stated_size(const OpContext& op, std::string_view name) {
  const std::int64_t size = op.integer(name, 0);
  return size > 0 ? size : Dim();
}

void infer_decode_image(OpContext& op) { op.set_shape(0, Dims{Dim(), Dim(), stated_size(op, "channels")}); }

void infer_decode_wav(OpContext& op) {
  op.set_shape(0, Dims{stated_size(op, "desired_samples"), stated_size(op, "desired_channels")});
  op.set_shape(1, Dims());
}

void infer_decode_raw(OpContext& op) { op.set_shape(0, join_shapes(op.shape(0), Dims{Dim()})); }

void infer_spectrogram(OpContext& op) {
  const Dims audio = dims_at_rank(op, 0, 2);
  const Dim window = stated_size(op, "window_size");
  const Dim frames = max(floor_div(audio[0] - window, stated_size(op, "stride")) + 1, 0);
  const Dim bins =
      window.is_number()
          ? Dim(static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(window.number())) / 2)) + 1
          : Dim();
  op.set_shape(0, Dims{audio[1], frames, bins});
}

void infer_mfcc(OpContext& op) {
  Dims dims = dims_at_rank(op, 0, 3);
  dims.back() =
      op.attribute("dct_coefficient_count") != nullptr ? stated_size(op, "dct_coefficient_count") : Dim(13);
  op.set_shape(0, std::move(dims));
}

void infer_real_transform(OpContext& op) {
  const std::string_view name = op.schema().name;
  const std::size_t count = name.ends_with("2D") ? 2 : 1;
  require_rank_at_least(op, 0, count);
  require_size(op, {1, 0}, static_cast<std::int64_t>(count), "one length for each axis");
  Shape dims = op.shape(0);
  const Dims lengths = sizes_in(op, 1).value_or(Dims(count));
  if (!dims || lengths.size() != count) return;
  std::ranges::copy(lengths, dims->end() - std::ssize(lengths));
  if (name.starts_with('R') && !dims->back().is(0)) dims->back() = floor_div(dims->back(), 2) + 1;
  op.set_shape(0, std::move(dims));
}

/// Its inputs are scalars, or have one shape.
void infer_string_join(OpContext& op) {
  Shape shape = Dims();
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    if (op.shape(slot) == Dims()) continue;
    if (shape == Dims()) shape.reset();
    shape = merge_shapes(std::move(shape), op.shape(slot));
  }
  op.set_shape(0, std::move(shape));
}

}  // namespace

std::span<const Binding> media_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
       "ScaleAndTranslate",
       infer_resize},
      {"ImageProjectiveTransformV2 ImageProjectiveTransformV3", infer_warp},
      {"ResizeBicubicGrad ResizeBilinearGrad", infer_resize_gradient},
      {"CropAndResize", infer_crop_and_resize},
      {"NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5",
       infer_suppression},
      {"CombinedNonMaxSuppression", infer_combined_suppression},
      {"AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes DrawBoundingBoxesV2 FFT FFT2D FFT3D "
       "HSVToRGB IFFT IFFT2D IFFT3D RGBToHSV",
       ops::same_shape},
      {"DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", infer_decode_image},
      {"DecodeWav", infer_decode_wav},
      {"DecodeRaw", infer_decode_raw},
      {"AudioSpectrogram", infer_spectrogram},
      {"Mfcc", infer_mfcc},
      {"IRFFT IRFFT2D RFFT RFFT2D", infer_real_transform},
      {"StringJoin", infer_string_join},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
