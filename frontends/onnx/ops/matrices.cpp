#include <algorithm>
#include <array>
#include <utility>

#include "core/ops/einsum.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

/// `other` is the axis of `b` that would be its inner one if it were transposed.
void require_inner_sizes(const OpContext& op, InputAxis a, InputAxis b, std::int64_t other) {
  const Dim columns = op.dim(a.slot, a.axis);
  const Dim rows = op.dim(b.slot, b.axis);
  if (!conflict(columns, rows)) return;
  const bool fits_transposed = op.dim(b.slot, other) == columns;
  throw RuleFailure({.message = fmt::format("multiplies {} by {}, but the inner sizes {} and {} differ",
                                            op.show(a.slot), op.show(b.slot), columns, rows),
                     .blames = {blame(op, b), blame(op, a)},
                     .help = fits_transposed ? fmt::format("'{}' would fit if it were transposed.",
                                                           op.node().inputs[b.slot])
                                             : ""});
}

void matmul(OpContext& op) { op.set_shape(0, matmul_shape(op, 0, 1)); }

void gemm(OpContext& op) { op.set_shape(0, gemm_shape(op, 0, 1, 2)); }

void einsum(OpContext& op) { op.set_shape(0, solve_einsum(op).result); }

constexpr auto matrix_table = std::to_array<Rule>({
    {"Einsum", einsum},
    {"Gemm", gemm},
    {"MatMul", matmul},
});

}  // namespace

Shape matmul_shape(const OpContext& op, std::size_t a, std::size_t b) {
  require_rank_at_least(op, a, 1);
  require_rank_at_least(op, b, 1);
  const Shape& left = op.shape(a);
  const Shape& right = op.shape(b);
  if (!left || !right) return std::nullopt;
  require_inner_sizes(op, {a, -1}, {b, right->size() == 1 ? -1 : -2}, -1);

  Dims result;
  for (std::int64_t axis = -std::max(std::ssize(*left), std::ssize(*right)); axis < -2; ++axis) {
    const auto joined = broadcast(-axis <= std::ssize(*left) ? op.dim(a, axis) : 1,
                                  -axis <= std::ssize(*right) ? op.dim(b, axis) : 1);
    if (!joined) {
      op.fail(Code::shape_mismatch, {blame(op, {b, axis}), blame(op, {a, axis})},
              "multiplies {} by {}, but the batch sizes {} and {} do not broadcast", op.show(a), op.show(b),
              op.dim(a, axis), op.dim(b, axis));
    }
    result.push_back(*joined);
  }
  if (left->size() > 1) result.push_back(op.dim(a, -2));
  if (right->size() > 1) result.push_back(op.dim(b, -1));
  return result;
}

Dims gemm_shape(const OpContext& op, std::size_t a, std::size_t b, std::size_t c) {
  require_rank(op, a, 2);
  require_rank(op, b, 2);
  const std::int64_t rows_axis = op.integer("transA", 0) != 0 ? 1 : 0;
  const std::int64_t columns_axis = op.integer("transB", 0) != 0 ? 0 : 1;
  require_inner_sizes(op, {a, 1 - rows_axis}, {b, 1 - columns_axis}, columns_axis);
  Dims result{op.dim(a, rows_axis), op.dim(b, columns_axis)};
  require_broadcast_to(op, c, result);
  return result;
}

std::span<const Rule> matrix_rules() { return matrix_table; }

}  // namespace graphlens::onnx
