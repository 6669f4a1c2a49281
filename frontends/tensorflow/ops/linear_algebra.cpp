#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

// Ops on a batch of matrices, which are the last two axes.
namespace graphlens::tensorflow {
namespace {

Shape batch_of_matrices(const OpContext& op, std::size_t slot = 0) {
  require_rank_at_least(op, slot, 2);
  const Shape& dims = op.shape(slot);
  return dims ? Shape(Dims(dims->begin(), dims->end() - 2)) : Shape();
}

Dim side_of_square(const OpContext& op) {
  return require_equal(op, {0, -2}, {0, -1}, "the sides of a square");
}

Dim shorter_side(const OpContext& op) { return min(op.dim(0, -2), op.dim(0, -1)); }

void infer_square(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  op.set_shape(0, join_shapes(batch, Dims(2, side_of_square(op))));
}

void infer_determinant(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  side_of_square(op);
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, batch);
}

/// Where the batches differ, they may be broadcast; that is not followed.
void infer_solve(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  if (batch != batch_of_matrices(op, 1)) return;
  op.set_shape(0, join_shapes(batch, Dims{op.dim(0, -1), op.dim(1, -1)}));
}

void infer_eigen(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  const Dim side = side_of_square(op);
  op.set_shape(0, join_shapes(batch, Dims{side}));
  if (op.flag("compute_v", true)) op.set_shape(1, join_shapes(batch, Dims{side, side}));
}

void infer_qr(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  const Dim inner = op.flag("full_matrices") ? op.dim(0, -2) : shorter_side(op);
  op.set_shape(0, join_shapes(batch, Dims{op.dim(0, -2), inner}));
  op.set_shape(1, join_shapes(batch, Dims{inner, op.dim(0, -1)}));
}

void infer_svd(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  op.set_shape(0, join_shapes(batch, Dims{shorter_side(op)}));
  if (!op.flag("compute_uv", true)) return;
  for (const std::size_t slot : {1UZ, 2UZ}) {
    const Dim side = op.dim(0, slot == 1 ? -2 : -1);
    op.set_shape(slot, join_shapes(batch, Dims{side, op.flag("full_matrices") ? side : shorter_side(op)}));
  }
}

bool is_about_main_diagonal(const OpContext& op) { return op.input_count() == 1 || op.scalar(1).is(0); }

void infer_matrix_diag(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  const bool is_square = op.input_count() == 1 || (op.scalar(2).is(-1) && op.scalar(3).is(-1));
  if (is_about_main_diagonal(op) && is_square) op.set_shape(0, join_shapes(op.shape(0), Dims{op.dim(0, -1)}));
}

void infer_matrix_diag_part(OpContext& op) {
  const Shape batch = batch_of_matrices(op);
  if (is_about_main_diagonal(op)) op.set_shape(0, join_shapes(batch, Dims{shorter_side(op)}));
}

}  // namespace

std::span<const Binding> linear_algebra_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Cholesky MatrixInverse MatrixSquareRoot", infer_square},
      {"LogMatrixDeterminant MatrixDeterminant", infer_determinant},
      {"MatrixSolve MatrixSolveLs MatrixTriangularSolve", infer_solve},
      {"Eig SelfAdjointEigV2", infer_eigen},
      {"Qr", infer_qr},
      {"Svd", infer_svd},
      {"MatrixDiag MatrixDiagV2 MatrixDiagV3", infer_matrix_diag},
      {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", infer_matrix_diag_part},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
