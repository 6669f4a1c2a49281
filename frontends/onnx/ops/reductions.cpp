#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

void reduce_with(OpContext& op, const ScalarOp* combine) {
  require_rank(op, 1, 1);
  Argument axes = from_either(op, "axes", 1);
  // Runtimes let any axis be named for a scalar.
  if (has_rank(op, 0, 0) && axes.is_given && axes.values != Dims()) return;
  if (!axes.is_given || axes.values == Dims())
    axes = op.flag("noop_with_empty_axes") ? Argument{true, Dims()} : Argument();
  ops::reduce(op, {axes, op.integer("keepdims", 1) == 1, /*may_repeat_axes=*/true, combine});
}

template <const ScalarOp& Combine>
void reduce(OpContext& op) {
  reduce_with(op, &Combine);
}

void top_k(OpContext& op) {
  require_rank(op, 1, 1);
  ops::top_k(op, from_either(op, "k", 1), op.integer("axis", -1));
}

void cumulative_product(OpContext& op) {
  ops::same_shape(op);
  if (op.shape(0)) single_axis(op, from_input(op, 1), op.shape(0)->size());
}

void along_axis(OpContext& op) {
  const Shape& dims = op.shape(0);
  const std::int64_t axis =
      op.integer("axis", op.version() < 13 && op.schema().name != "LpNormalization" ? 1 : -1);
  // Early opsets flatten at the axis, which may then equal the rank.
  if (dims && (op.version() >= 11 || axis != std::ssize(*dims))) normalize_axis(op, axis, dims->size());
  op.set_shape(0, dims);
}

void cross_entropy(OpContext& op) {
  constexpr std::size_t labels = 1;
  constexpr std::size_t class_weights = 2;
  require_one_of(op, "reduction", {"none", "sum", "mean"});
  require_rank_at_least(op, 0, 2);
  require_rank(op, class_weights, 1);
  require_equal(op, {0, 1}, {class_weights, 0}, "the number of classes");
  if (const Shape& scores = op.shape(0)) {
    require_rank(op, labels, scores->size() - 1);
    for (std::int64_t axis = 0; axis + 1 < std::ssize(*scores); ++axis)
      require_equal(op, {0, axis == 0 ? 0 : axis + 1}, {labels, axis}, "all axes but that of the classes");
  }
  op.set_shape(0, op.string("reduction", "mean") == "none" ? op.shape(labels) : Dims());
  op.set_shape(1, op.shape(0));
}

constexpr auto reduction_table = std::to_array<Binding>({
    {"ArgMax ArgMin",
     [](OpContext& op) {
       ops::arg_reduce(op, from_attribute(op, "axis", 0), op.integer("keepdims", 1) == 1);
     }},
    {"CumProd", cumulative_product},
    {"CumSum", [](OpContext& op) { ops::cumulative_sum(op, from_input(op, 1)); }},
    {"Einsum", [](OpContext& op) { ops::einsum(op, /*broadcasts=*/true); }},
    {"Gemm", [](OpContext& op) { op.set_shape(0, gemm_shape(op, 0, 1, 2)); }},
    {"Hardmax LogSoftmax LpNormalization Softmax", along_axis},
    {"MatMul", [](OpContext& op) { op.set_shape(0, ops::matmul(op)); }},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare",
     [](OpContext& op) { reduce_with(op, nullptr); }},
    {"ReduceMax", reduce<scalar::max>},
    {"ReduceMin", reduce<scalar::min>},
    {"ReduceProd", reduce<scalar::multiply>},
    {"ReduceSum", reduce<scalar::add>},
    {"SoftmaxCrossEntropyLoss", cross_entropy},
    {"TopK", top_k},
});

}  // namespace

Shape gemm_shape(const OpContext& op, std::size_t a, std::size_t b, std::size_t c) {
  // From opset 29 the first factor may have any rank but 0.
  const bool takes_batches = op.schema().domain.empty() && op.version() >= 29;
  if (!takes_batches) require_rank(op, a, 2);
  require_rank(op, b, 2);
  const Shape result = ops::matmul(op, {a, b, op.flag("transA"), op.flag("transB"), takes_batches});
  if (result) require_broadcast_to(op, c, *result);
  return result || takes_batches ? result : Dims(2);
}

std::span<const Binding> reduction_rules() { return reduction_table; }

}  // namespace graphlens::onnx
