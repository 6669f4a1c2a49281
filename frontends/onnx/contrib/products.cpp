#include <algorithm>
#include <array>

#include "frontends/onnx/contrib/rules.h"

namespace graphlens::onnx::contrib {
namespace {

/// Runs a standard rule on the node as if its inputs had the shapes that `rearrange` leaves.
template <class Rearrange, class Compute>
Shape as_rearranged(OpContext& op, Rearrange rearrange, Compute compute) {
  std::vector<FactPtr> inputs(op.input_count());
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if (!op.has_input(slot)) continue;
    Type type = op.input(slot).type;
    if (type.shape && type.shape->size() >= 2) rearrange(slot, *type.shape);
    inputs[slot] = share({.type = std::move(type)});
  }
  try {
    OpContext seen = op.with_inputs(inputs);
    return compute(seen);
  } catch (RuleFailure& failure) {
    failure.finding.message += " (shapes are shown as it transposes them)";
    for (Blame& blamed : failure.finding.blames) blamed = Blame::shape(blamed.input);
    throw;
  }
}

/// Runs a channels-first rule where the first `count` inputs and the output have their channels last.
template <class Compute>
Shape channels_last(OpContext& op, std::size_t count, Compute compute) {
  const auto move_channels = [&](std::size_t slot, Dims& dims) {
    if (slot < count) std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  };
  Shape shape = as_rearranged(op, move_channels, compute);
  if (shape && shape->size() >= 2) std::rotate(shape->begin() + 1, shape->begin() + 2, shape->end());
  return shape;
}

template <class Compute>
void in_stated_layout(OpContext& op, Compute compute) {
  op.set_shape(0, op.integer("channels_last", 0) != 0 ? channels_last(op, 1, compute) : compute(op));
}

void matmul(OpContext& op) { op.set_shape(0, ops::matmul(op)); }

void fused_matmul(OpContext& op) {
  const std::array batch_last{op.flag("transBatchA"), op.flag("transBatchB")};
  const ops::Product product{0, 1, op.flag("transA"), op.flag("transB")};
  const auto transpose = [&](std::size_t slot, Dims& dims) {
    if (slot < batch_last.size() && batch_last[slot])
      std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
  };
  const auto multiply = [&](const OpContext& seen) { return ops::matmul(seen, product); };
  op.set_shape(0, batch_last[0] || batch_last[1] ? as_rearranged(op, transpose, multiply) : multiply(op));
}

/// A product with a packed matrix, whose two sizes these attributes state.
void multiply_packed(OpContext& op, std::string_view inner, std::string_view outer) {
  require_rank_at_least(op, 0, 1);
  require_size(op, {0, -1}, op.integer(inner, 0), fmt::format("its attribute {}", inner));
  Shape shape = op.shape(0);
  if (const std::int64_t size = op.integer(outer, -1); shape) shape->back() = size < 0 ? Dim() : size;
  op.set_multiply_adds([&] { return count_elements(shape) * op.integer(inner, 0); });
  op.set_shape(0, std::move(shape));
}

void require_elements(const OpContext& op, std::size_t slot, const Dim& wanted) {
  const Shape& shape = op.shape(slot);
  if (!shape || !conflict(product(*shape), wanted)) return;
  op.fail(Code::shape_mismatch, {Blame::shape(slot)},
          "reads {}, where N, K, bits and block_size call for {} elements", op.show(slot), wanted);
}

void matmul_nbits(OpContext& op) {
  enum Input : std::uint8_t { input, weights, scales, zero_points, groups, bias };
  const std::int64_t block_size = positive_attribute(op, "block_size");
  multiply_packed(op, "K", "N");
  const Dim columns = op.integer("N", 0);
  require_size(op, {bias, 0}, columns, "its attribute N");

  // Empty weights stand for a projection that is left out, and prepacked ones have a provider's own layout.
  const Shape& packed = op.shape(weights);
  if (!packed || !provably_less(0, product(*packed)) || op.integer("weight_prepacked", 0) != 0) return;
  const Dim blocks = columns * ceil_div(op.integer("K", 0), block_size);
  require_elements(op, weights, blocks * ceil_div(Dim(block_size) * op.integer("bits", 4), 8));
  require_elements(op, scales, blocks);
}

void matmul_bnb4(OpContext& op) {
  const bool is_transposed = op.integer("transB", 1) != 0;
  multiply_packed(op, is_transposed ? "K" : "N", is_transposed ? "N" : "K");
}

void fused_gemm(OpContext& op) { op.set_shape(0, gemm_shape(op, 0, 1, 2)); }

void quantized_gemm(OpContext& op) {
  constexpr std::size_t output_zero_point = 8;
  op.output().type =
      Type::tensor(op.has_input(output_zero_point) ? op.dtype(output_zero_point) : DType::float32);
  op.set_shape(0, gemm_shape(op, 0, 3, 6));
}

void fused_conv(OpContext& op) { op.set_shape(0, conv_shape(op, 0, 1, 2)); }

void nhwc_conv(OpContext& op) {
  op.set_shape(0, channels_last(op, 2, [](OpContext& seen) { return conv_shape(seen, 0, 1, 2); }));
}

void quantized_conv(OpContext& op) {
  in_stated_layout(op, [](OpContext& seen) { return conv_shape(seen, 0, 3, 8); });
}

void quantized_pool(OpContext& op) { in_stated_layout(op, pool_shape); }

void nhwc_pool(OpContext& op) { op.set_shape(0, channels_last(op, 1, pool_shape)); }

template <std::size_t... Slots>
void broadcast_of(OpContext& op) {
  op.set_shape(0, broadcast(op, {Slots...}));
}

}  // namespace

std::span<const Binding> product_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"DynamicQuantizeMatMul GemmFastGelu MatMulInteger16 MatMulIntegerToFloat", matmul},
      {"FusedConv", fused_conv},
      {"FusedGemm", fused_gemm},
      {"FusedMatMul FusedMatMulActivation TransposeMatMul", fused_matmul},
      {"MatMulBnb4", matmul_bnb4},
      {"MatMulNBits", matmul_nbits},
      {"NhwcConv", nhwc_conv},
      {"NhwcMaxPool", nhwc_pool},
      {"QGemm", quantized_gemm},
      {"QLinearAdd QLinearMul", broadcast_of<0, 3>},
      {"QLinearAveragePool", quantized_pool},
      {"QLinearConv", quantized_conv},
      {"QLinearWhere", broadcast_of<0, 1, 4>},
  });
  return rules;
}

}  // namespace graphlens::onnx::contrib
