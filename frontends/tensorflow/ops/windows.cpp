#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

using ops::Window;

std::size_t channels_of(const OpContext& op, std::size_t rank) {
  return op.string("data_format", "").starts_with("NC") ? 1 : rank - 1;
}

/// In the order of the input's axes. All ones if the op has no such attribute.
Numbers per_axis(const OpContext& op, std::string_view name, std::size_t rank) {
  Numbers numbers = op.schema().attribute(name) != nullptr ? op.integers(name).value_or(Numbers(rank, 1))
                                                           : Numbers(rank, 1);
  if (numbers.size() != rank || std::ranges::min(numbers) < 1)
    op.fail_attribute(name, "[{}], but needs {} positive numbers, one for each axis",
                      fmt::join(numbers, ", "), rank);
  return numbers;
}

/// Along each axis but the batch, with kernels of size 1.
Window window_of(const OpContext& op, const Numbers& strides, std::string_view dilations_attribute) {
  const std::size_t rank = strides.size();
  const Numbers dilations = per_axis(op, dilations_attribute, rank);
  const std::string_view padding = op.string("padding", "");
  const Numbers pads =
      padding == "EXPLICIT" ? op.integers("explicit_paddings").value_or(Numbers()) : Numbers(2 * rank);
  if (pads.size() != 2 * rank || std::ranges::min(pads) < 0)
    op.fail_attribute("explicit_paddings", "[{}], but needs {} numbers, none of them negative",
                      fmt::join(pads, ", "), 2 * rank);
  Window window{.padding = padding == "SAME" ? Window::Padding::same : Window::Padding::given,
                .overhang = Window::Overhang::gives_nothing};
  for (std::size_t axis = 1; axis < rank; ++axis)
    window.axes.push_back({axis, 1, strides[axis], dilations[axis], pads[2 * axis], pads[(2 * axis) + 1]});
  return window;
}

std::size_t window_rank(const OpContext& op) { return op.schema().name.contains("3D") ? 5 : 4; }

/// Layouts that split the channels over two axes are not followed.
bool has_plain_layout(const OpContext& op) {
  return !op.string("data_format", "").contains("VECT") && op.string("filter_format", "HWIO") == "HWIO";
}

void infer_convolution(OpContext& op) {
  if (!has_plain_layout(op)) return;
  const std::size_t rank = window_rank(op);
  const bool is_dilation = op.schema().name == "Dilation2D";
  require_rank(op, 0, rank);
  const Dims filter = dims_at_rank(op, 1, is_dilation ? rank - 1 : rank);
  const auto channel_axis = static_cast<std::int64_t>(channels_of(op, rank));
  Window window = window_of(op, per_axis(op, "strides", rank), is_dilation ? "rates" : "dilations");
  window.axes.erase(window.axes.begin() + channel_axis - 1);
  for (std::size_t i = 0; i < window.axes.size(); ++i) window.axes[i].kernel = filter[i];
  infer_scalars(op);
  if (is_dilation) {
    Dims dims = ops::slide(op, 0, rank, window);
    dims.back() = require_equal(op, {0, -1}, {1, -1}, "channels");
    op.set_shape(0, std::move(dims));
    return;
  }
  op.set_shape(0, ops::convolve(op,
                                {.channel_axis = channel_axis,
                                 .inputs_axis = -2,
                                 .outputs_axis = -1,
                                 .is_depthwise = op.schema().name.contains("Depthwise")},
                                window));
}

Dims slide_sizes(OpContext& op, const Numbers& sizes, const Numbers& strides) {
  Window window = window_of(op, strides, "rates");
  for (ops::WindowAxis& along : window.axes) along.kernel = sizes[along.axis];
  std::erase_if(window.axes, [](const ops::WindowAxis& along) {
    return along.kernel.is(1) && along.stride == 1 && along.pad_before + along.pad_after == 0;
  });
  return ops::slide(op, 0, strides.size(), window);
}

void infer_pool(OpContext& op) {
  if (!has_plain_layout(op)) return;
  const std::size_t rank = window_rank(op);
  Dims dims(rank);
  dims.front() = dims_at_rank(op, 0, rank).front();
  const bool lists_are_inputs = op.schema().name == "MaxPoolV2";
  const auto sizes = lists_are_inputs ? op.numbers(1) : per_axis(op, "ksize", rank);
  const auto strides = lists_are_inputs ? op.numbers(2) : per_axis(op, "strides", rank);
  if (sizes && strides && sizes->size() == rank && strides->size() == rank && std::ranges::min(*strides) > 0)
    dims = slide_sizes(op, *sizes, *strides);
  infer_scalars(op);
  if (op.schema().name == "MaxPoolWithArgmax") op.set_shape(1, dims);
  op.set_shape(0, std::move(dims));
}

void infer_patches(OpContext& op) {
  const Numbers sizes = per_axis(op, "ksizes", 4);
  Dims dims = slide_sizes(op, sizes, per_axis(op, "strides", 4));
  dims.back() = dims.back() * sizes[1] * sizes[2];
  op.set_shape(0, std::move(dims));
}

/// A gradient does as many as its convolution, whose result has the shape of input 2.
void count_gradient(const OpContext& op, const Shape& filter) {
  op.set_multiply_adds([&] {
    const std::size_t per_output = window_rank(op) - (op.schema().name.contains("Depthwise") ? 2 : 1);
    return count_elements(op.shape(2)) * (filter ? product(std::span(*filter).first(per_output)) : Dim());
  });
}

Dims sizes_at_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape sizes = shape_from_contents(op, slot);
  Dims dims = sizes && sizes->size() == rank ? *sizes : Dims(rank);
  std::ranges::replace_if(dims, [](const Dim& dim) { return provably_less(dim, 0); }, Dim());
  return dims;
}

/// That a convolution of an input of these sizes has the shape of input 2.
void require_forward_sizes(const OpContext& op, const Dims& sizes, std::size_t channel_axis) {
  // Kernels may return before they check an empty tensor.
  if (std::ranges::contains(sizes, Dim(0)) || count_elements(op.shape(2)).is(0)) return;
  require_size(op, {2, 0}, sizes.front(), "the batch of its result");
  Window window = window_of(op, per_axis(op, "strides", sizes.size()), "dilations");
  window.axes.erase(window.axes.begin() + static_cast<std::ptrdiff_t>(channel_axis) - 1);
  std::int64_t filter_axis = 0;
  for (ops::WindowAxis& along : window.axes) {
    along.kernel = op.dim(1, filter_axis++);
    const Dim reach = window.padding == Window::Padding::same ? 1 : along.reach();
    const Dim room = sizes[along.axis] + along.pad_before + along.pad_after - reach;
    require_size(op, {2, static_cast<std::int64_t>(along.axis)}, floor_div(room, along.stride) + 1,
                 "the size that a convolution of its result would have");
  }
}

/// Also the transposed convolution.
void infer_input_gradient(OpContext& op) {
  const std::size_t rank = window_rank(op);
  require_rank(op, 1, rank);
  require_rank(op, 2, rank);
  const std::size_t channel_axis = channels_of(op, rank);
  Dims dims = sizes_at_rank(op, 0, rank);
  // The sizes may be the height and the width alone.
  if (const Shape& sizes = op.input(0).elements; sizes && sizes->size() == 2 && rank == 4) {
    for (std::size_t position = 0; position < 2; ++position)
      dims[position + (channel_axis == 1 ? 2 : 1)] = sizes_at_rank(op, 0, 2)[position];
  }
  require_forward_sizes(op, dims, channel_axis);
  dims.front() = merge(dims.front(), op.dim(2, 0));
  if (!op.schema().name.contains("Depthwise"))
    require_equal(op, {2, static_cast<std::int64_t>(channel_axis)}, {1, -1}, "channels");
  op.set_shape(0, std::move(dims));
  count_gradient(op, op.shape(1));
}

void infer_filter_gradient(OpContext& op) {
  op.set_shape(0, sizes_at_rank(op, 1, window_rank(op)));
  count_gradient(op, op.output().type.shape);
}

void infer_average_gradient(OpContext& op) { op.set_shape(0, sizes_at_rank(op, 0, window_rank(op))); }

void infer_like_window_input(OpContext& op) { op.set_shape(0, dims_at_rank(op, 0, window_rank(op))); }

}  // namespace

std::span<const Binding> window_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Conv2D Conv3D DepthwiseConv2dNative Dilation2D QuantizedConv2D _FusedConv2D "
       "_FusedDepthwiseConv2dNative",
       infer_convolution},
      {"AvgPool AvgPool3D MaxPool MaxPool3D MaxPoolV2 MaxPoolWithArgmax QuantizedAvgPool QuantizedMaxPool",
       infer_pool},
      {"ExtractImagePatches", infer_patches},
      {"Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput", infer_input_gradient},
      {"Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
       infer_filter_gradient},
      {"AvgPool3DGrad AvgPoolGrad", infer_average_gradient},
      {"BatchNormWithGlobalNormalization LRN LRNGrad MaxPool3DGrad MaxPoolGrad MaxPoolGradV2 "
       "MaxPoolGradWithArgmax Dilation2DBackpropInput",
       infer_like_window_input},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
