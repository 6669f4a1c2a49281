#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

void infer_reduction(OpContext& op, const ScalarOp* combine) {
  ops::reduce(op, {.axes = from_input(op, 1), .keeps_axes = op.flag("keep_dims"), .combine = combine});
}

template <const ScalarOp& Combine>
void reduce_by(OpContext& op) {
  infer_reduction(op, &Combine);
}

void infer_arg_reduction(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  ops::arg_reduce(op, from_input(op, 1), false);
}

void infer_mat_mul(OpContext& op) {
  require_rank(op, 0, 2);
  require_rank(op, 1, 2);
  infer_scalars(op);
  op.set_shape(
      0, ops::matmul(op, {0, 1, op.flag("transpose_a"), op.flag("transpose_b"), false}).value_or(Dims(2)));
}

void infer_batch_mat_mul(OpContext& op) {
  require_rank_at_least(op, 0, 2);
  require_rank_at_least(op, 1, 2);
  op.set_shape(
      0, ops::matmul(op, {0, 1, op.flag("adj_x"), op.flag("adj_y"), op.schema().name != "BatchMatMul"}));
}

}  // namespace

std::span<const Binding> reduction_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"EuclideanNorm Mean ReduceJoin", [](OpContext& op) { infer_reduction(op, nullptr); }},
      {"All Prod", reduce_by<scalar::multiply>},
      {"Any Max", reduce_by<scalar::max>},
      {"Min", reduce_by<scalar::min>},
      {"Sum", reduce_by<scalar::add>},
      {"Cumsum", [](OpContext& op) { ops::cumulative_sum(op, from_input(op, 1)); }},
      {"ArgMax ArgMin", infer_arg_reduction},
      {"MatMul QuantizedMatMul SparseMatMul _FusedMatMul", infer_mat_mul},
      {"BatchMatMul BatchMatMulV2 BatchMatMulV3", infer_batch_mat_mul},
      {"Einsum", [](OpContext& op) { ops::einsum(op, /*broadcasts=*/false); }},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
