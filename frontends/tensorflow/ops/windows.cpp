#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// The attributes of a window that slides over an image or a volume. Its lists are in the order of the
/// input's axes.
class Window {
 public:
  Window(OpContext& op, std::size_t rank)
      : op_(op),
        rank_(rank),
        channel_axis_(op.string("data_format", "").starts_with("NC") ? 1 : rank - 1),
        padding_(op.string("padding", "")),
        margins_(op.integers("explicit_paddings").value_or(Numbers())) {
    if (padding_ != "EXPLICIT") return;
    if (margins_.size() != 2 * rank || std::ranges::min(margins_) < 0)
      op.fail_attribute("explicit_paddings", "[{}], but needs {} numbers, none of them negative",
                        fmt::join(margins_, ", "), 2 * rank);
  }

  [[nodiscard]] std::size_t channel_axis() const { return channel_axis_; }
  [[nodiscard]] std::size_t spatial_axis(std::size_t position) const {
    return position + (channel_axis_ == 1 ? 2 : 1);
  }

  /// All ones if the node has no such attribute.
  [[nodiscard]] Numbers list(std::string_view name) const {
    const bool is_known = op_.schema().attribute(name) != nullptr;
    Numbers numbers = is_known ? op_.integers(name).value_or(Numbers(rank_, 1)) : Numbers(rank_, 1);
    if (numbers.size() != rank_ || std::ranges::min(numbers) < 1)
      op_.fail_attribute(name, "[{}], but needs {} positive numbers, one for each axis",
                         fmt::join(numbers, ", "), rank_);
    return numbers;
  }

  /// How many places a window of this size has on an axis of input 0.
  [[nodiscard]] Dim places(std::size_t axis, const Dim& size, std::int64_t stride,
                           std::int64_t dilation = 1) const {
    Dim length = op_.dim(0, static_cast<std::int64_t>(axis));
    if (padding_ == "SAME") return ceil_div(length, stride);
    if (padding_ == "EXPLICIT") length = length + margins_[2 * axis] + margins_[(2 * axis) + 1];
    const Dim reach = ((size - 1) * dilation) + 1;
    const Dim room = length - reach + stride;
    if (!provably_less(length, reach)) return floor_div(room, stride);
    const std::string fault = fmt::format("slides a window of {} along axis {} of {}, which has only {}",
                                          reach, axis, op_.show(0), length);
    if (room.is_number() && room.number() < 0)
      op_.fail(Code::shape_mismatch, {Blame::dim(0, axis)}, "{}", fault);
    if (op_.findings().empty()) {
      op_.report(
          {.message = fault,
           .blames = {Blame::dim(0, axis)},
           .severity = Severity::warning,
           .help =
               "TensorFlow's import refuses it if it can tell that size; otherwise the result is empty."});
    }
    return {};
  }

 private:
  OpContext& op_;
  std::size_t rank_;
  std::size_t channel_axis_;
  std::string_view padding_;
  Numbers margins_;
};

std::size_t window_rank(const OpContext& op) { return op.schema().name.contains("3D") ? 5 : 4; }

/// Layouts that split the channels over two axes are not followed.
bool has_plain_layout(const OpContext& op) {
  return !op.string("data_format", "").contains("VECT") && op.string("filter_format", "HWIO") == "HWIO";
}

Dim output_channels(const OpContext& op, std::size_t channel_axis) {
  const InputAxis channels{0, static_cast<std::int64_t>(channel_axis)};
  const std::string_view name = op.schema().name;
  if (name == "Dilation2D") return require_equal(op, channels, {1, -1}, "channels");
  if (name.contains("Depthwise")) return require_equal(op, channels, {1, -2}, "channels") * op.dim(1, -1);

  const Dim given = op.dim(0, channels.axis);
  const Dim taken = op.dim(1, -2);
  Dim filters = op.dim(1, -1);
  if (!given.is_number() || !taken.is_number() || given.is(0)) return filters;
  if (taken.is(0) || given.number() % taken.number() != 0) {
    op.fail(Code::shape_mismatch, {blame(op, {1, -2}), blame(op, channels)},
            "is given {} channels in {}, but its filter {} takes {}", given, op.show(0), op.show(1), taken);
  }
  const std::int64_t groups = given.number() / taken.number();
  if (filters.is_number() && filters.number() % groups != 0) {
    op.fail(Code::shape_mismatch, {blame(op, {1, -2}), blame(op, channels)},
            "is given {} channels in {}, which its filter {} takes in {} groups, but {} outputs cannot be "
            "shared among those",
            given, op.show(0), op.show(1), groups, filters);
  }
  return filters;
}

void infer_convolution(OpContext& op) {
  if (!has_plain_layout(op)) return;
  const std::size_t rank = window_rank(op);
  const bool is_dilation = op.schema().name == "Dilation2D";
  Dims dims = dims_at_rank(op, 0, rank);
  const Dims filter = dims_at_rank(op, 1, is_dilation ? rank - 1 : rank);
  const Window window(op, rank);
  const Numbers strides = window.list("strides");
  const Numbers dilations = window.list(is_dilation ? "rates" : "dilations");
  dims[window.channel_axis()] = output_channels(op, window.channel_axis());
  for (std::size_t position = 0; position + 2 < rank; ++position) {
    const std::size_t axis = window.spatial_axis(position);
    dims[axis] = window.places(axis, filter[position], strides[axis], dilations[axis]);
  }
  infer_scalars(op);
  op.set_shape(0, std::move(dims));
}

void infer_pool(OpContext& op) {
  if (!has_plain_layout(op)) return;
  const std::size_t rank = window_rank(op);
  Dims dims = dims_at_rank(op, 0, rank);
  const Window window(op, rank);
  const bool lists_are_inputs = op.schema().name == "MaxPoolV2";
  const auto sizes = lists_are_inputs ? op.numbers(1) : window.list("ksize");
  const auto strides = lists_are_inputs ? op.numbers(2) : window.list("strides");
  const bool is_known =
      sizes && strides && sizes->size() == rank && strides->size() == rank && std::ranges::min(*strides) > 0;
  for (std::size_t axis = 1; axis < rank; ++axis)
    dims[axis] = is_known ? window.places(axis, (*sizes)[axis], (*strides)[axis]) : Dim();
  infer_scalars(op);
  if (op.schema().name == "MaxPoolWithArgmax") op.set_shape(1, dims);
  op.set_shape(0, std::move(dims));
}

void infer_patches(OpContext& op) {
  Dims dims = dims_at_rank(op, 0, 4);
  const Window window(op, 4);
  const Numbers sizes = window.list("ksizes");
  for (const std::size_t axis : {1UZ, 2UZ}) {
    dims[axis] = window.places(axis, sizes[axis], window.list("strides")[axis], window.list("rates")[axis]);
    dims[3] = dims[3] * sizes[axis];
  }
  op.set_shape(0, std::move(dims));
}

Dims sizes_at_rank(const OpContext& op, std::size_t slot, std::size_t rank) {
  const Shape sizes = shape_from_contents(op, slot);
  Dims dims = sizes && sizes->size() == rank ? *sizes : Dims(rank);
  std::ranges::replace_if(dims, [](const Dim& dim) { return provably_less(dim, 0); }, Dim());
  return dims;
}

/// Also the transposed convolution.
void infer_input_gradient(OpContext& op) {
  const std::size_t rank = window_rank(op);
  require_rank(op, 1, rank);
  require_rank(op, 2, rank);
  const Window window(op, rank);
  Dims dims = sizes_at_rank(op, 0, rank);
  // The sizes may be the height and the width alone.
  if (const Shape& sizes = op.input(0).elements; sizes && sizes->size() == 2 && rank == 4) {
    for (std::size_t position = 0; position < 2; ++position)
      dims[window.spatial_axis(position)] = sizes_at_rank(op, 0, 2)[position];
  }
  dims.front() = merge(dims.front(), op.dim(2, 0));
  if (!op.schema().name.contains("Depthwise"))
    require_equal(op, {2, static_cast<std::int64_t>(window.channel_axis())}, {1, -1}, "channels");
  op.set_shape(0, std::move(dims));
}

void infer_filter_gradient(OpContext& op) { op.set_shape(0, sizes_at_rank(op, 1, window_rank(op))); }

void infer_average_gradient(OpContext& op) { op.set_shape(0, sizes_at_rank(op, 0, window_rank(op))); }

void infer_like_window_input(OpContext& op) { op.set_shape(0, dims_at_rank(op, 0, window_rank(op))); }

}  // namespace

std::span<const Rule> window_rules() {
  static constexpr auto rules = std::to_array<Rule>({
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
