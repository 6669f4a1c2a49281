#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

std::int64_t channel_axis_of(const OpContext& op) {
  return op.string("data_format", "").starts_with("NC") ? 1 : -1;
}

void infer_bias_add(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  require_rank(op, 1, 1);
  Shape dims = op.shape(0);
  if (!dims) return;
  const std::int64_t axis = channel_axis_of(op);
  (axis < 0 ? dims->back() : (*dims)[1]) = require_equal(op, {0, axis}, {1, 0}, "channels");
  op.set_shape(0, std::move(dims));
}

void infer_bias_gradient(OpContext& op) { op.set_shape(0, Dims{op.dim(0, channel_axis_of(op))}); }

/// The shape of input `x`, whose channels the vectors from input `first` on must match; and those channels.
std::pair<Dims, Dim> normalized_shape(const OpContext& op, std::size_t x, std::size_t first,
                                      std::size_t count) {
  Dims dims = dims_at_rank(op, x, op.string("data_format", "").size() == 5 ? 5 : 4);
  const std::int64_t axis = channel_axis_of(op);
  Dim& channels = axis < 0 ? dims.back() : dims[1];
  for (std::size_t slot = first; slot < first + count; ++slot) {
    require_rank(op, slot, 1);
    channels = merge(channels, require_equal(op, {x, axis}, {slot, 0}, "channels"));
    require_equal(op, {first, 0}, {slot, 0}, "channels");
  }
  return {dims, channels};
}

void infer_batch_norm(OpContext& op) {
  // In training, the mean and the variance may be empty.
  const auto [dims, channels] = normalized_shape(op, 0, 1, op.flag("is_training", true) ? 2 : 4);
  op.set_shape(0, dims);
  for (std::size_t slot = 1; slot <= 4; ++slot) op.set_shape(slot, Dims{channels});
}

void infer_batch_norm_gradient(OpContext& op) {
  const auto [dims, channels] = normalized_shape(op, 1, 2, 1);
  op.set_shape(0, merge_shapes(dims, op.shape(0)));
  for (std::size_t slot = 1; slot <= 4; ++slot) op.set_shape(slot, Dims{slot <= 2 ? channels : Dim(0)});
}

void infer_softmax(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  ops::same_shape(op);
}

void infer_cross_entropy(OpContext& op) {
  const Shape joined = broadcast(op, {0, 1});
  const Dims dims = joined && joined->size() == 2 ? *joined : Dims(2);
  op.set_shape(0, Dims{dims.front()});
  op.set_shape(1, dims);
}

void infer_sparse_cross_entropy(OpContext& op) {
  const Dims logits = dims_at_rank(op, 0, 2);
  require_rank(op, 1, 1);
  const Dim batch = require_equal(op, {0, 0}, {1, 0}, "the batch");
  op.set_shape(0, Dims{batch});
  op.set_shape(1, Dims{batch, logits.back()});
}

/// Each output has the input's leading axes, and one size for each cell.
void infer_recurrent_block(OpContext& op) {
  const bool is_sequence = op.schema().name.starts_with("Block");
  Dims dims = dims_at_rank(op, is_sequence ? 1 : 0, is_sequence ? 3 : 2);
  dims.back() = dims_at_rank(op, is_sequence ? 2 : 1, 2).back();
  if (op.schema().name != "GRUBlockCell")
    dims.back() = merge(dims.back(), exact_div(op.dim(op.input_count() - 1, 0), 4));
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, dims);
}

void infer_cudnn_rnn(OpContext& op) {
  Dims dims = dims_at_rank(op, 0, 3);
  const Dims state = dims_at_rank(op, 1, 3);
  dims.back() = state.back() * (op.string("direction", "") == "bidirectional" ? 2 : 1);
  op.set_shape(0, std::move(dims));
  op.set_shape(1, state);
  if (op.string("rnn_mode", "lstm") == "lstm")
    op.set_shape(2, op.integer("num_proj", 0) == 0 ? Shape(state) : op.shape(2));
}

void infer_like_each_input(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, op.shape(slot));
}

}  // namespace

std::span<const Binding> layer_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"BiasAdd BiasAddV1", infer_bias_add},
      {"BiasAddGrad", infer_bias_gradient},
      {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", infer_batch_norm},
      {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", infer_batch_norm_gradient},
      {"LogSoftmax Softmax", infer_softmax},
      {"SoftmaxCrossEntropyWithLogits", infer_cross_entropy},
      {"SparseSoftmaxCrossEntropyWithLogits", infer_sparse_cross_entropy},
      {"BlockLSTM BlockLSTMV2 GRUBlockCell LSTMBlockCell", infer_recurrent_block},
      {"CudnnRNN CudnnRNNV2 CudnnRNNV3", infer_cudnn_rnn},
      {"CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3 SymbolicGradient", infer_like_each_input},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
