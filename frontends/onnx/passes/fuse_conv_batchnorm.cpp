#include <algorithm>
#include <cmath>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// `x * factor + offset`
struct Affine {
  double factor;
  double offset;
};

void require_inference_mode(const Op& norm) {
  const bool has_statistics =
      std::ranges::any_of(norm.node().outputs.subspan(1), [](Name name) { return !name.empty(); });
  if (has_statistics || norm.integer("training_mode", 0) != 0 ||
      (norm.opset() < 7 && norm.integer("is_test", 0) == 0)) {
    throw NearMiss("it runs in training mode");
  }
  if (norm.integer("spatial", 1) == 0)
    throw NearMiss("it has statistics for each position, not for each channel");
}

std::vector<Affine> affine_by_channel(const Op& norm) {
  const Array scale = norm.read(1, "scale");
  const Array bias = norm.read(2, "bias");
  const Array mean = norm.read(3, "mean");
  const Array variance = norm.read(4, "variance");
  const double epsilon = norm.real("epsilon", 1e-5F);
  std::vector<Affine> channels;
  channels.reserve(scale.size());
  for (std::size_t c = 0; c < scale.size(); ++c) {
    const double factor = scale.real(c) / std::sqrt(variance.real(c) + epsilon);
    channels.push_back({factor, bias.real(c) - (mean.real(c) * factor)});
  }
  return channels;
}

void set_finite(Array& array, std::size_t at, double value) {
  array.set_real(at, value);
  if (!std::isfinite(array.real(at)))
    throw NearMiss("a fused weight would not be a finite {}", array.dtype());
}

/// A Conv's weight is [out, in / group, ...], and a ConvTranspose's [in, out / group, ...].
void scale_output_channels(const Op& conv, Array& weight, std::span<const Affine> channels) {
  const auto groups = static_cast<std::size_t>(conv.integer("group", 1));
  if (weight.dims().size() < 3 || weight.size() == 0 || groups == 0)
    throw NearMiss("the weight is not that of a convolution");
  const auto rows = static_cast<std::size_t>(weight.dims()[0]);
  const auto columns = static_cast<std::size_t>(weight.dims()[1]);
  const bool is_transposed = conv.is("ConvTranspose");
  if (rows % groups != 0 || channels.size() != (is_transposed ? columns * groups : rows)) {
    throw NearMiss("it has {} channels, which the weight does not make", channels.size());
  }
  const std::size_t kernel = weight.size() / rows / columns;
  for (std::size_t row = 0, at = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const double factor = channels[is_transposed ? (row / (rows / groups) * columns) + column : row].factor;
      for (std::size_t k = 0; k < kernel; ++k, ++at) set_finite(weight, at, weight.real(at) * factor);
    }
  }
}

void absorb_batchnorm(const Op& norm) {
  const Op conv = norm.producer(0);
  if (!conv.is({"Conv", "ConvTranspose"})) return;
  if (!conv.is_read_once())
    throw NearMiss("'{}' has other readers, which need it as it is", norm.input_name(0));
  require_inference_mode(norm);

  const std::vector<Affine> channels = affine_by_channel(norm);
  Array weight = conv.read(1, "weight");
  Array bias = conv.input(2) ? conv.read(2, "bias") : Array(weight.dtype(), {std::ssize(channels)});
  scale_output_channels(conv, weight, channels);
  for (std::size_t c = 0; c < channels.size(); ++c)
    set_finite(bias, c, (bias.real(c) * channels[c].factor) + channels[c].offset);

  NodeDraft& fused = norm.rewriter().replace(
      norm.id(), conv.node().op.text(),
      {conv.input_name(0), norm.add_constant("weight", weight), norm.add_constant("bias", bias)});
  fused.from(conv.node()).attributes.assign(conv.node().attributes.begin(), conv.node().attributes.end());
  fused.name = conv.node().name;
  fused.outputs.resize(1);
  norm.rewriter().remove(conv.id());
}

}  // namespace

Pass fuse_conv_batchnorm_pass() {
  return {.name = "fuse-conv-batchnorm",
          .summary = "Fold a BatchNormalization into the weights of the Conv or ConvTranspose before it",
          .run = [](Rewriter& rewriter, const PassOptions&) {
            for_each_op(rewriter, {"BatchNormalization"}, absorb_batchnorm);
          }};
}

}  // namespace graphlens::onnx::passes
