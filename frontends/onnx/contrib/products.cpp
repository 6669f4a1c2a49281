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

/// `Scale` is the slot of the second matrix's scale; its zero point and the bias are the last inputs.
template <std::size_t Scale, std::size_t Bias>
void integer_matmul(OpContext& op) {
  matmul(op);
  if (!has_rank(op, 1, 2)) return;
  const Dim columns = op.dim(1, 1);
  for (const std::size_t slot : {Scale, Bias - 1}) require_per_column(op, slot, columns);
  op.require({same_size(count_elements(op.shape(Bias)), columns)}, Cause::equal_sizes,
             {Blame::shape(Bias), Blame::dim(1, 1)},
             [&] { return fmt::format("adds {} to a product of {} columns", op.show(Bias), columns); });
}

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

/// A matrix with a row for each column of the product, which may be flattened.
void require_rows(const OpContext& op, std::size_t slot, const Dim& rows, const Dim& each) {
  require_shape(op, slot, has_rank(op, slot, 1) ? Dims{rows * each} : Dims{rows, each},
                "for its N, K, bits and block_size");
}

void matmul_nbits(OpContext& op) {
  enum Input : std::uint8_t { input, weights, scales, zero_points, groups, bias };
  const std::int64_t block_size = quantization_block_size(op, 0);
  const std::int64_t bits = quantization_bits(op);
  multiply_packed(op, "K", "N");
  const Dim columns = op.integer("N", 0);
  require_shape(op, bias, Dims{columns}, "for its N");

  // Empty weights stand for a projection that is left out, and prepacked ones have a provider's own layout.
  if (count_elements(op.shape(weights)).is(0) || op.integer("weight_prepacked", 0) != 0) return;
  const Dim blocks = ceil_div(op.integer("K", 0), block_size);
  require_shape(op, weights, Dims{columns, blocks, block_size / 8 * bits},
                "for its N, K, bits and block_size");
  require_rows(op, scales, columns, blocks);
  require_rank(op, groups, 1);
  require_size_among(op, {groups, 0}, {op.integer("K", 0), blocks * block_size}, "K, or K in whole blocks");

  // Zero points are packed as the weights are, or else they are like the scales.
  const DType dtype = op.dtype(zero_points);
  if (dtype == DType::unknown) return;
  if (dtype != DType::uint8 && op.dtype(scales) != DType::unknown && dtype != op.dtype(scales)) {
    op.fail(Code::type_mismatch, {Blame::dtype(zero_points)},
            "needs uint8 or its scales' {} as {}, but is given {}", op.dtype(scales),
            describe_input(op, zero_points), dtype);
  }
  require_rows(op, zero_points, columns, dtype == DType::uint8 ? ceil_div(blocks * bits, 8) : blocks);
}

void matmul_bnb4(OpContext& op) {
  const bool is_transposed = op.integer("transB", 1) != 0;
  const Dim count = Dim(positive_attribute(op, "K")) * positive_attribute(op, "N");
  const std::int64_t block_size = quantization_block_size(op, 0);
  if (const std::int64_t kind = op.integer("quant_type", 0); kind != 0 && kind != 1)
    op.fail_attribute("quant_type", "= {}, but takes 0 (FP4) or 1 (NF4)", kind);
  multiply_packed(op, is_transposed ? "K" : "N", is_transposed ? "N" : "K");
  for (const auto& [slot, least] : {std::pair(1U, ceil_div(count, 2)), {2U, ceil_div(count, block_size)}}) {
    op.require({at_most(least, count_elements(op.shape(slot)))}, Cause::too_short, {Blame::shape(slot)}, [&] {
      return fmt::format("reads {}, where N, K and block_size call for {} elements", op.show(slot), least);
    });
  }
}

void fused_gemm(OpContext& op) { op.set_shape(0, gemm_shape(op, 0, 1, 2)); }

void quantized_gemm(OpContext& op) {
  constexpr std::size_t output_zero_point = 8;
  op.output().type =
      Type::tensor(op.has_input(output_zero_point) ? op.dtype(output_zero_point) : DType::float32);
  op.set_shape(0, gemm_shape(op, 0, 3, 6));
  for (const std::size_t slot : {4U, 5U}) {
    require_rank_among(op, slot, {0, 1});
    require_per_column(op, slot, op.dim(3, op.flag("transB") ? 0 : 1));
  }
  require_same_shape(op, 4, 2);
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
      {"DynamicQuantizeMatMul", integer_matmul<2, 4>},
      {"FusedConv", fused_conv},
      {"FusedGemm", fused_gemm},
      {"FusedMatMul FusedMatMulActivation TransposeMatMul", fused_matmul},
      {"GemmFastGelu MatMulInteger16", matmul},
      {"MatMulBnb4", matmul_bnb4},
      {"MatMulIntegerToFloat", integer_matmul<3, 6>},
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
