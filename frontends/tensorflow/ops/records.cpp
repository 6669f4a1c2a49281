#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

// Ops that parse a model's input, and those on the sparse tensors that they give.
namespace graphlens::tensorflow {
namespace {

Dim rank_of(const Shape& shape) { return shape ? Dim(std::ssize(*shape)) : Dim(); }

std::size_t length_of_list(const OpContext& op, std::string_view name) {
  const Attribute* list = op.attribute(name);
  return list != nullptr ? list->size() : 0;
}

/// Indices, values and dense shape, which stand `stride` outputs apart.
void set_sparse(OpContext& op, std::size_t first, std::size_t stride, const Dim& rank) {
  op.set_shape(first, Dims{Dim(), rank});
  op.set_shape(first + stride, Dims{Dim()});
  op.set_shape(first + (2 * stride), Dims{rank});
}

/// The sparse features come first, then the dense ones, then the ragged ones.
void infer_parse_example(OpContext& op) {
  const std::size_t sparse = length_of_list(op, "sparse_types");
  const std::size_t dense = length_of_list(op, "Tdense");
  const Shape batch = op.schema().name == "ParseSingleExample" ? Dims()
                      : op.schema().name == "ParseExample"     ? dims_at_rank(op, 0, 1)
                                                               : op.shape(0);
  for (std::size_t slot = 0; slot < sparse; ++slot) set_sparse(op, slot, sparse, rank_of(batch) + 1);
  for (std::size_t position = 0; position < dense; ++position)
    op.set_shape((3 * sparse) + position, join_shapes(batch, shape_attribute(op, "dense_shapes", position)));
  const std::size_t first_split = (3 * sparse) + dense + length_of_list(op, "ragged_value_types");
  const Dim splits = batch && batch->size() == 1 ? batch->front() + 1 : Dim();
  for (std::size_t slot = (3 * sparse) + dense; slot < op.output_count(); ++slot)
    op.set_shape(slot, Dims{slot < first_split ? Dim() : splits});
}

void infer_decode_csv(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, op.shape(0));
}

void infer_string_split(OpContext& op) {
  require_rank(op, 0, 1);
  set_sparse(op, 0, 1, 2);
}

void infer_sparse_reshape(OpContext& op) {
  const Dim rank = dims_at_rank(op, 2, 1).front();
  op.set_shape(0, Dims{dims_at_rank(op, 0, 2).front(), rank});
  op.set_shape(1, Dims{rank});
}

void infer_sparse_reorder(OpContext& op) {
  op.set_shape(0, dims_at_rank(op, 0, 2));
  op.set_shape(1, dims_at_rank(op, 1, 1));
}

void infer_fill_empty_rows(OpContext& op) {
  const Dims indices = dims_at_rank(op, 0, 2);
  const Shape dense = shape_from_contents(op, 2);
  op.set_shape(0, Dims{Dim(), merge(indices.back(), op.dim(2, 0))});
  op.set_shape(1, Dims{Dim()});
  op.set_shape(
      2, Dims{dense && !dense->empty() && provably_at_most(0, dense->front()) ? dense->front() : Dim()});
  op.set_shape(3, Dims{indices.front()});
}

void infer_sparse_product(OpContext& op) {
  const Dims dense = dims_at_rank(op, 3, 2);
  const Dims sparse = sizes_in(op, 2).value_or(Dims(2));
  require_size(op, {2, 0}, 2, "the rank of a matrix");
  if (sparse.size() == 2)
    op.set_shape(0, Dims{sparse[op.flag("adjoint_a") ? 1 : 0], dense[op.flag("adjoint_b") ? 0 : 1]});
}

void infer_vectors(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, Dims{Dim()});
}

}  // namespace

std::span<const Binding> record_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"ParseExample ParseExampleV2 ParseSingleExample", infer_parse_example},
      {"DecodeCSV", infer_decode_csv},
      {"StringSplit StringSplitV2", infer_string_split},
      {"SparseReshape", infer_sparse_reshape},
      {"SparseReorder", infer_sparse_reorder},
      {"SparseFillEmptyRows", infer_fill_empty_rows},
      {"SparseTensorDenseMatMul", infer_sparse_product},
      {"Bincount MatchingFiles RaggedRange", infer_vectors},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
