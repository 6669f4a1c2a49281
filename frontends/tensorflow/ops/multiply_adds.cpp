#include "frontends/tensorflow/ops/multiply_adds.h"

#include <algorithm>
#include <array>

#include "core/ops/einsum.h"
#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// Without the last `skipped` axes.
Dim count_elements(const Shape& shape, std::size_t skipped = 0) {
  return shape && shape->size() >= skipped ? product(std::span(*shape).first(shape->size() - skipped))
                                           : Dim();
}

Dim einsum_work(const OpContext& op) {
  try {
    return op.input_count() == 2 ? solve_einsum(op).iterations : Dim(0);
  } catch (const RuleFailure&) {
    return {};
  }
}

Dim work_of(const OpContext& op, const Shape& output) {
  const std::string_view name = op.schema().name;
  if (is_among(name,
               "MatMul QuantizedMatMul SparseMatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3")) {
    const Dim inner = merge(op.dim(0, op.flag("transpose_a") || op.flag("adj_x") ? -2 : -1),
                            op.dim(1, op.flag("transpose_b") || op.flag("adj_y") ? -1 : -2));
    return count_elements(output) * inner;
  }
  if (is_among(name, "Conv2D Conv3D QuantizedConv2D _FusedConv2D"))
    return count_elements(output) * count_elements(op.shape(1), 1);
  if (is_among(name, "DepthwiseConv2dNative _FusedDepthwiseConv2dNative"))
    return count_elements(output) * count_elements(op.shape(1), 2);
  // A gradient does as many as its convolution, whose result has the shape of input 2.
  const Shape& filter = name.contains("Filter") ? output : op.shape(1);
  if (is_among(name, "Conv2DBackpropInput Conv2DBackpropFilter Conv3DBackpropInputV2 Conv3DBackpropFilterV2"))
    return count_elements(op.shape(2)) * count_elements(filter, 1);
  if (name.starts_with("DepthwiseConv2dNativeBackprop"))
    return count_elements(op.shape(2)) * count_elements(filter, 2);
  if (name == "Einsum") return einsum_work(op);
  return {};
}

}  // namespace

Dim multiply_adds(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  const OpSchema* schema = analysis.schema(node);
  if (schema == nullptr) return {};
  constexpr std::array heavy_kinds{"MatMul", "Conv",     "Einsum", "LSTM",
                                   "GRU",    "CudnnRNN", "XlaDot", "XlaCallModule"};
  const std::string_view name = schema->name;
  const bool is_heavy =
      std::ranges::any_of(heavy_kinds, [&](std::string_view kind) { return name.contains(kind); });
  if (!is_heavy || name.contains("Convert") || index.outputs(node).empty()) return 0;

  std::vector<FactPtr> inputs;
  // The analysis owns the facts, so these pointers own nothing.
  for (const ValueId value : index.inputs(node)) inputs.emplace_back(FactPtr(), &analysis.fact(value));
  const OpContext op(index[node], *schema, index[node].attributes, inputs, no_subgraphs());
  return work_of(op, analysis.type(index.outputs(node)[0]).shape);
}

}  // namespace graphlens::tensorflow
