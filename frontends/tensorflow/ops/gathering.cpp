#include <algorithm>
#include <array>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

std::optional<std::size_t> batch_axes(const OpContext& op) {
  const std::int64_t count = op.integer("batch_dims", 0);
  if (count >= 0) return count;
  return op.shape(1) && count >= -std::ssize(*op.shape(1))
             ? std::optional<std::size_t>(count + std::ssize(*op.shape(1)))
             : std::nullopt;
}

void infer_gather(OpContext& op) {
  const auto batch = batch_axes(op);
  require_rank_at_least(op, 0, batch.value_or(0) + 1);
  if (!batch) return;
  ops::gather(op, op.shape(0), op.has_input(2) ? from_input(op, 2) : Argument{true, Dims{0}}, *batch,
              ops::Indices::unchecked);
}

void infer_resource_gather(OpContext& op) {
  const auto& held = op.input(0).type.element;
  const auto batch = batch_axes(op);
  if (held && batch && held->shape && held->shape->size() > *batch)
    ops::gather(op, held->shape, {true, Dims{static_cast<std::int64_t>(*batch)}}, *batch,
                ops::Indices::unchecked);
}

void infer_gather_nd(OpContext& op) { op.set_shape(0, ops::picked_slices(op, 0, ops::Indices::unchecked)); }

void infer_scatter_nd(OpContext& op) {
  op.set_shape(0, sizes_in(op, 2));
  if (range_of(op.input(0)) && count_elements(op.output().type.shape).is_symbolic())
    op.remarks().requirements.push_back({Cause::unknown_rule});
}

void infer_tensor_scatter(OpContext& op) {
  ops::same_shape(op);
  // A vector of indices is read in more than one way.
  if (has_rank(op, 1, 1) || op.string("bad_indices_policy", "") == "IGNORE") return;
  const Shape slices = ops::picked_slices(op, 0, ops::Indices::unchecked);
  if (!has_rank(op, 2, 0)) require_shape(op, 2, slices, "for these indices");
}

void infer_sparse_to_dense(OpContext& op) { op.set_shape(0, sizes_in(op, 1)); }

void infer_segments(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  op.set_shape(0, join_shapes(Dims{Dim()}, trailing_shape(op.shape(0), 1)));
}

void infer_unsorted_segments(OpContext& op) {
  if (!op.shape(1)) return;
  require_rank_at_least(op, 0, op.shape(1)->size());
  for (std::int64_t axis = 0; axis < std::ssize(*op.shape(1)); ++axis)
    require_equal(op, {0, axis}, {1, axis}, "the axes of the segment ids");
  op.set_shape(0, join_shapes(Dims{size_in(op, 2)}, trailing_shape(op.shape(0), op.shape(1)->size())));
}

void infer_dynamic_partition(OpContext& op) {
  if (!op.shape(1)) return;
  const Shape shape = join_shapes(Dims{Dim()}, trailing_shape(op.shape(0), op.shape(1)->size()));
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, shape);
}

/// Gradients of reductions put shapes together with it.
void infer_dynamic_stitch(OpContext& op) {
  const std::size_t count = op.input_count() / 2;
  Shape row;
  Dim rows = 0;
  for (std::size_t slot = 0; slot < count; ++slot) {
    if (op.shape(slot))
      row = merge_shapes(std::move(row), trailing_shape(op.shape(count + slot), op.shape(slot)->size()));
    for (const Dim& index : op.input(slot).elements.value_or(Dims{Dim()}))
      rows = index.is_known() ? max(rows, index + 1) : Dim();
  }
  op.set_shape(0, join_shapes(Dims{rows}, row));
  if (!row || !row->empty() || !small_shape(op.output().type.shape) || !is_integer(op.output().type.dtype))
    return;

  Dims stitched(static_cast<std::size_t>(rows.number()));
  for (std::size_t slot = 0; slot < count; ++slot) {
    const auto indices = op.numbers(slot);
    const auto elements = elements_of(op.input(count + slot));
    if (!indices || !elements || indices->size() != elements->size()) return;
    for (std::size_t i = 0; i < indices->size(); ++i) {
      if ((*indices)[i] >= 0) stitched.begin()[(*indices)[i]] = (*elements)[i];
    }
  }
  op.output().elements = std::move(stitched);
}

void infer_where(OpContext& op) {
  op.set_shape(0, Dims{Dim(), op.shape(0) ? Dim(std::ssize(*op.shape(0))) : Dim()});
}

void infer_unique(OpContext& op) {
  op.set_shape(0, Dims{Dim()});
  op.set_shape(1, dims_at_rank(op, 0, 1));
  op.set_shape(2, Dims{Dim()});
}

void infer_list_diff(OpContext& op) {
  const auto listed = op.numbers(0);
  const auto removed = op.numbers(1);
  Dim count;
  if (listed && removed) {
    Dims& kept = op.output().elements.emplace();
    for (const std::int64_t number : *listed) {
      if (!std::ranges::contains(*removed, number)) kept.emplace_back(number);
    }
    count = std::ssize(kept);
  }
  op.set_shape(0, Dims{count});
  op.set_shape(1, Dims{count});
}

void infer_top_k(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  ops::top_k(op, from_either(op, "k", 1), -1);
}

void infer_bound(OpContext& op) { op.set_shape(0, dims_at_rank(op, 1, 2)); }

void infer_in_top_k(OpContext& op) {
  require_rank(op, 0, 2);
  require_rank(op, 1, 1);
  op.set_shape(0, Dims{require_equal(op, {0, 0}, {1, 0}, "the batch")});
}

}  // namespace

std::span<const Binding> gathering_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Gather GatherV2", infer_gather},
      {"ResourceGather", infer_resource_gather},
      {"GatherNd", infer_gather_nd},
      {"ScatterNd", infer_scatter_nd},
      {"SparseToDense", infer_sparse_to_dense},
      {"InplaceAdd InplaceSub InplaceUpdate TensorStridedSliceUpdate", ops::same_shape},
      {"TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate",
       infer_tensor_scatter},
      {"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN "
       "SparseSegmentSum",
       infer_segments},
      {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 UnsortedSegmentMax UnsortedSegmentMin "
       "UnsortedSegmentProd UnsortedSegmentSum",
       infer_unsorted_segments},
      {"DynamicPartition", infer_dynamic_partition},
      {"DynamicStitch ParallelDynamicStitch", infer_dynamic_stitch},
      {"Where", infer_where},
      {"Unique UniqueWithCounts", infer_unique},
      {"ListDiff", infer_list_diff},
      {"TopK TopKV2", infer_top_k},
      {"LowerBound UpperBound", infer_bound},
      {"InTopK InTopKV2", infer_in_top_k},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
