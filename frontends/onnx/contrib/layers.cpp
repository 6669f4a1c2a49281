#include <algorithm>
#include <array>

#include "frontends/onnx/contrib/rules.h"
#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx::contrib {
namespace {

std::int64_t stated_axis(const OpContext& op, std::string_view attribute, std::int64_t fallback,
                         const Dims& dims) {
  return static_cast<std::int64_t>(
      normalize_axis(op, op.integer(attribute, fallback), dims.size(), {.attribute = attribute}));
}

void two_of_same_shape(OpContext& op) {
  ops::same_shape(op);
  op.set_shape(1, op.shape(0));
}

void biased_activation(OpContext& op) {
  require_vectors(op, {1}, 0);
  ops::same_shape(op);
}

void bias_split_gelu(OpContext& op) {
  op.set_shape(0, Dims{op.dim(0, 0), op.dim(0, 1), floor_div(op.dim(0, 2), 2)});
}

void skip_layer_normalization(OpContext& op) {
  require_rank_among(op, 0, {2, 3});
  require_rank_among(op, 1, {2, 3});
  if (has_rank(op, 0, 2)) require_rank(op, 1, 2);
  require_equal(op, {0, -1}, {1, -1}, "width");
  require_equal(op, {0, -2}, {1, -2}, "length");
  require_vectors(op, {2, 3}, 0);
  if (op.schema().input_port(4) != nullptr) require_vectors(op, {4}, 0);
  ops::same_shape(op);
  op.set_shape(3, op.shape(0));
}

void simplified_layer_normalization(OpContext& op) {
  op.output(1).type = Type::tensor(dtype_from_code(op.integer("stash_type", code_of(DType::float32))));
  Shape shape = op.shape(0);
  if (!shape) return;
  const std::int64_t axis = stated_axis(op, "axis", -1, *shape);
  // Older versions also take the scale of several axes as one vector.
  if (axis == std::ssize(*shape) - 1 || !has_rank(op, 1, 1)) require_broadcast_to(op, 1, *shape, 0);
  ops::same_shape(op);
  std::fill(shape->begin() + axis, shape->end(), Dim(1));
  op.set_shape(1, std::move(shape));
}

void embed_layer_normalization(OpContext& op) {
  enum Input : std::uint8_t { ids, segment_ids, words, positions, segments, gamma, beta, mask, position_ids };
  require_rank(op, ids, 2);
  if (op.has_input(segment_ids)) require_together(op, segment_ids, segments);
  for (const std::size_t slot : {segment_ids, mask}) require_shape(op, slot, op.shape(ids), "like its ids");
  for (const std::size_t table : {words, positions, segments}) {
    require_rank(op, table, 2);
    require_equal(op, {words, 1}, {table, 1}, "width");
  }
  require_vectors(op, {gamma, beta}, words);
  const Dims shape{op.dim(ids, 0), op.dim(ids, 1), op.dim(words, 1)};
  op.set_shape(0, shape);
  // Without ids for the positions, they count from 0. The quantized op has a scale in their place.
  if (op.schema().name == "EmbedLayerNormalization" && op.has_input(position_ids)) {
    require_rank(op, position_ids, 2);
    require_size_among(op, {position_ids, 0}, {shape[0], 1}, "the batch size, or 1");
    require_equal(op, {ids, 1}, {position_ids, 1}, "length");
  } else {
    op.require({at_most(shape[1], op.dim(positions, 0))}, Cause::index,
               {Blame::dim(ids, 1), Blame::dim(positions, 0)}, [&] {
                 return fmt::format("is given {}, which is longer than its table of positions {}",
                                    op.show(ids), op.show(positions));
               });
  }
  op.set_shape(1, Dims{shape.front()});
  op.set_shape(2, shape);
}

void quantize_linear(OpContext& op) {
  ops::same_shape(op);
  if (!op.has_input(2)) op.output().type.dtype = DType::uint8;
}

/// A scale and a zero point for each block along one axis. A byte may hold several elements.
void require_block_parameters(const OpContext& op, Dims shape) {
  enum Input : std::uint8_t { data, indices, scales, zero_points };
  const std::int64_t in_a_byte = op.dtype(data) == DType::uint8 ? 8 / quantization_bits(op) : 1;
  Dim& blocks = shape[static_cast<std::size_t>(stated_axis(op, "quantize_axis", 1, shape))];
  blocks = ceil_div(blocks * in_a_byte, quantization_block_size(op, 128));
  require_shape(op, scales, shape, "for blocks of that size");
  blocks = ceil_div(blocks, in_a_byte);
  require_shape(op, zero_points, shape, "for blocks of that size");
}

void gather_block_quantized(OpContext& op) {
  Shape data = op.shape(0);
  const Shape& indices = op.shape(1);
  if (data && is_integer(op.dtype(0))) require_block_parameters(op, *data);
  if (!data || !indices) return;
  const std::int64_t axis = stated_axis(op, "gather_axis", 0, *data);
  // Bytes hold several elements each, along the last axis.
  if (op.dtype(0) == DType::uint8) data->back() = data->back() * floor_div(8, op.integer("bits", 4));
  if (op.dtype(0) == DType::unknown) data->back() = Dim();
  const auto place = data->erase(data->begin() + axis);
  data->insert(place, indices->begin(), indices->end());
  op.set_shape(0, std::move(data));
}

void quantized_lstm(OpContext& op) {
  require_rank(op, 0, 3);
  const Dim directions = op.string("direction", "forward") == "bidirectional" ? 2 : 1;
  const auto stated = op.integer("hidden_size");
  const Dim hidden = stated ? Dim(*stated) : op.dim(2, 1);
  op.set_shape(0, Dims{op.dim(0, 0), directions, op.dim(0, 1), hidden});
  for (const std::size_t state : {1U, 2U}) op.set_shape(state, Dims{directions, op.dim(0, 1), hidden});
}

/// After the output's scale and zero point, each tensor comes with its own two.
void quantized_concat(OpContext& op) {
  constexpr std::size_t first = 2;
  if (op.input_count() % 3 != first) {
    op.fail(Code::arity, {}, "has {} inputs, but takes two and then three for each tensor", op.input_count());
  }
  Shape shape = op.shape(first);
  if (!shape) return;
  const std::int64_t axis = stated_axis(op, "axis", 0, *shape);
  Dim& joined = (*shape)[static_cast<std::size_t>(axis)];
  for (std::size_t slot = first + 3; slot < op.input_count(); slot += 3) joined = joined + op.dim(slot, axis);
  op.set_shape(0, std::move(shape));
}

void quantized_global_pool(OpContext& op) {
  Shape shape = op.shape(0);
  if (!shape || shape->size() < 3) return;
  const std::int64_t shift = op.integer("channels_last", 0) != 0 ? 1 : 0;
  std::fill(shape->begin() + 2 - shift, shape->end() - shift, Dim(1));
  op.set_shape(0, std::move(shape));
}

void pairwise_distances(OpContext& op) {
  require_rank(op, 0, 2);
  require_rank(op, 1, 2);
  require_equal(op, {0, 1}, {1, 1}, "width");
  op.set_shape(0, Dims{op.dim(0, 0), op.dim(1, 0)});
}

}  // namespace

std::span<const Binding> layer_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Affine BiasAdd BiasSoftmax DequantizeLinear Gelu GroupNorm ImageScaler Inverse MemcpyFromHost "
       "MemcpyToHost MoE ParametricSoftplus QLinearLeakyRelu QLinearSigmoid QLinearSoftmax QMoE QuickGelu "
       "Scale ScaledTanh Trilu",
       ops::same_shape},
      {"BiasDropout SkipGroupNorm", two_of_same_shape},
      {"BiasGelu FastGelu", biased_activation},
      {"BiasSplitGelu", bias_split_gelu},
      {"CDist", pairwise_distances},
      {"DynamicQuantizeLSTM", quantized_lstm},
      {"EmbedLayerNormalization QEmbedLayerNormalization", embed_layer_normalization},
      {"GatherBlockQuantized", gather_block_quantized},
      {"QLinearConcat", quantized_concat},
      {"QLinearGlobalAveragePool", quantized_global_pool},
      {"QuantizeLinear", quantize_linear},
      {"SimplifiedLayerNormalization", simplified_layer_normalization},
      {"SkipLayerNormalization SkipSimplifiedLayerNormalization", skip_layer_normalization},
  });
  return rules;
}

}  // namespace graphlens::onnx::contrib
