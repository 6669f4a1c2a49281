#include <algorithm>
#include <array>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

bool may_be_single(const Shape& shape) {
  return !shape || (shape->size() <= 1 &&
                    std::ranges::none_of(*shape, [](const Dim& dim) { return conflict(dim, 1); }));
}

void require_matching_pair(const OpContext& op, std::size_t scale, std::size_t zero_point) {
  if ((may_be_single(op.shape(scale)) && may_be_single(op.shape(zero_point))) ||
      !shapes_conflict(op.input(scale).type, op.input(zero_point).type)) {
    if (op.shape(scale) && has_rank(op, zero_point, op.shape(scale)->size()))
      require_shape(op, zero_point, op.shape(scale), "for this scale");
    return;
  }
  op.fail(Code::quantization, {Blame::shape(zero_point), Blame::shape(scale)},
          "has the zero point {} for the scale {}; they must have one shape", op.show(zero_point),
          op.show(scale));
}

void require_blocks(const OpContext& op, const Dims& data, std::size_t axis, std::int64_t block_size) {
  Dims expected = data;
  expected[axis] = ceil_div(data[axis], block_size);
  if (!shapes_conflict(Type::tensor(DType::unknown, expected), op.input(1).type)) {
    require_shape(op, 1, expected, "for its blocks");
    return;
  }
  op.fail(Code::quantization, {Blame::shape(1), Blame::shape(0)},
          "has the scale {}, but blocks of {} along axis {} of {} need {}", op.show(1), block_size, axis,
          op.show(0), to_string(expected));
}

void require_channel_scales(const OpContext& op, const Dims& data, std::size_t axis) {
  const Dim count = op.dim(1, 0);
  if (op.needs({{same_size(count, data[axis]), same_size(count, 1)}}, Cause::equal_sizes,
               {{Blame::dim(1, 0), Blame::dim(0, axis)}}))
    return;
  const auto fitting = std::ranges::find(data, count);
  throw RuleFailure({.code = Code::quantization,
                     .message = fmt::format("has {} scales in {}, but axis {} of {} has size {}", count,
                                            op.show(1), axis, op.show(0), data[axis]),
                     .blames = {Blame::dim(1, 0), Blame::dim(0, axis)},
                     .help = fitting != data.end()
                                 ? fmt::format("The scales would fit axis={}.", fitting - data.begin())
                                 : ""});
}

/// Of QuantizeLinear and DequantizeLinear: one scale, one for each position on an axis, or one for each
/// block.
void require_parameters(const OpContext& op) {
  require_matching_pair(op, 1, 2);
  const std::int64_t block_size = op.integer("block_size", 0);
  if (block_size < 0) op.fail_attribute("block_size", "{}, which is negative", block_size);
  const Shape& scale = op.shape(1);
  const Shape& data = op.shape(0);
  if (!scale) return;
  if (may_be_single(scale)) {
    if (!op.dim(1, 0).is_symbolic()) return;
    if (op.version() >= 13 && block_size == 0 && op.dim(0, op.integer("axis", 1)).is_known() && data) {
      require_channel_scales(op, *data, normalize_axis(op, op.integer("axis", 1), data->size()));
    } else {
      op.remarks().requirements.push_back({Cause::unknown_rule});
    }
    return;
  }
  if (op.version() < 13)
    op.fail(Code::quantization, {Blame::shape(1)},
            "has the scale {}, but before opset 13 there is one scale for a tensor", op.show(1));
  if (block_size == 0 && scale->size() > 1 && !product(*scale).is(1)) {
    op.fail(Code::quantization, {Blame::shape(1)},
            "has the scale {}, which without block_size must be a scalar or a list", op.show(1));
  }
  if (!data || (block_size == 0 && scale->size() > 1)) return;

  const std::int64_t written = op.integer("axis", 1);
  if (written < -std::ssize(*data) || written >= std::ssize(*data)) {
    op.fail(Code::quantization, {Blame::shape(1), Blame::shape(0)},
            "has the scales {} for axis {}, which {} lacks", op.show(1), written, op.show(0));
  }
  const std::size_t axis = normalize_axis(op, written, data->size());
  block_size > 0 ? require_blocks(op, *data, axis, block_size) : require_channel_scales(op, *data, axis);
}

void quantize(OpContext& op) {
  require_parameters(op);
  const DType asked = dtype_from_code(op.integer("output_dtype", 0));
  if (asked != DType::unknown && op.dtype(2) != DType::unknown && asked != op.dtype(2)) {
    op.fail(Code::quantization, {Blame::dtype(2)}, "has output_dtype {}, but its zero point {} is {}", asked,
            op.show(2), op.dtype(2));
  }
  const DType implied = op.has_input(2) ? op.dtype(2) : DType::uint8;
  op.output().type = Type::tensor(asked != DType::unknown ? asked : implied, op.shape(0));
}

void dequantize(OpContext& op) {
  require_parameters(op);
  const DType asked = dtype_from_code(op.integer("output_dtype", 0));
  const DType implied = op.version() < 19 ? DType::float32 : op.dtype(1);
  op.output().type = Type::tensor(asked != DType::unknown ? asked : implied, op.shape(0));
}

/// One value, or one for each position on an axis of another input.
void require_granularity(const OpContext& op, std::size_t slot, std::optional<InputAxis> channels) {
  const Shape& shape = op.shape(slot);
  if (!shape || may_be_single(shape) ||
      (channels && (shape->size() > 1 || !conflict(shape->front(), op.dim(channels->slot, channels->axis)))))
    return;
  op.fail(Code::quantization, {Blame::shape(slot)}, "has {} as {}, which must be one value{}", op.show(slot),
          op.schema().inputs[slot].name,
          channels ? fmt::format(", or {}: one for each channel of {}",
                                 op.dim(channels->slot, channels->axis), op.show(channels->slot))
                   : "");
}

/// The inputs are x, its scale and zero point, w and its own, and those of the output.
void require_qlinear_parameters(const OpContext& op, std::optional<InputAxis> of_x, InputAxis of_w) {
  for (const std::size_t slot : {1UZ, 2UZ}) require_granularity(op, slot, of_x);
  for (const std::size_t slot : {4UZ, 5UZ}) require_granularity(op, slot, of_w);
  for (const std::size_t slot : {6UZ, 7UZ}) require_granularity(op, slot, of_x);
}

void qlinear_conv(OpContext& op) {
  op.set_shape(0, conv_shape(op, 0, 3, 8));
  require_qlinear_parameters(op, std::nullopt, {3, 0});
}

void qlinear_matmul(OpContext& op) {
  op.set_shape(0, ops::matmul(op, {0, 3}));
  require_qlinear_parameters(op, InputAxis{0, -2}, {3, -1});
}

void conv_integer(OpContext& op) {
  op.set_shape(0, conv_shape(op, 0, 1, std::nullopt));
  require_granularity(op, 2, std::nullopt);
  require_granularity(op, 3, InputAxis{1, 0});
}

void matmul_integer(OpContext& op) {
  op.set_shape(0, ops::matmul(op));
  require_granularity(op, 2, InputAxis{0, -2});
  require_granularity(op, 3, InputAxis{1, -1});
}

void dynamic_quantize(OpContext& op) {
  op.set_shape(0, op.shape(0));
  op.set_shape(1, Dims());
  op.set_shape(2, Dims());
}

constexpr auto quantization_table = std::to_array<Binding>({
    {"ConvInteger", conv_integer},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", dynamic_quantize},
    {"MatMulInteger", matmul_integer},
    {"QLinearConv", qlinear_conv},
    {"QLinearMatMul", qlinear_matmul},
    {"QuantizeLinear", quantize},
});

}  // namespace

std::span<const Binding> quantization_rules() { return quantization_table; }

}  // namespace graphlens::onnx
