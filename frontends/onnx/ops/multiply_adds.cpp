#include "frontends/onnx/ops/multiply_adds.h"

#include <algorithm>
#include <array>

#include "core/ops/einsum.h"

namespace graphlens::onnx {
namespace {

bool is_among(Name op, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, op.text());
}

/// Of the axes from `first` on.
Dim size_from(const Shape& shape, std::size_t first) {
  return shape && shape->size() >= first ? product(std::span(*shape).subspan(first)) : Dim();
}

Dim einsum_work(const OpContext& op) {
  try {
    return op.input_count() == 2 ? solve_einsum(op).iterations : Dim(op.input_count() < 2 ? Dim(0) : Dim());
  } catch (const RuleFailure&) {
    return {};
  }
}

/// Each query meets each key once for the scores, and once for the values.
Dim attention_work(const OpContext& op, const Dim& output_size) {
  const std::int64_t length_axis = op.shape(1) && op.shape(1).value_or(Dims()).size() == 4 ? 2 : 1;
  const Dim keys = op.dim(1, length_axis) + (op.has_input(4) ? op.dim(4, 2) : Dim(0));
  return (size_from(op.shape(0), 0) + output_size) * keys;
}

Dim work_of(const OpContext& op, const Dim& output_size) {
  const Name name = op.node().op;
  if (is_among(name, {"MatMul", "MatMulInteger", "QLinearMatMul", "MatMulNBits", "MatMulBnb4",
                      "MatMulIntegerToFloat", "DynamicQuantizeMatMul"})) {
    return output_size * op.dim(0, -1);
  }
  if (is_among(name, {"Gemm", "FusedGemm", "QGemm"}))
    return output_size * op.dim(0, op.integer("transA", 0) != 0 ? 0 : 1);
  if (name == "FusedMatMul" && op.integer("transBatchA", 0) == 0)
    return output_size * op.dim(0, op.integer("transA", 0) != 0 ? -2 : -1);
  if (is_among(name, {"Conv", "ConvInteger", "FusedConv", "DeformConv"}))
    return output_size * size_from(op.shape(1), 1);
  if (name == "QLinearConv") return output_size * size_from(op.shape(3), 1);
  if (name == "ConvTranspose") return size_from(op.shape(0), 0) * size_from(op.shape(1), 1);
  if (is_among(name, {"LSTM", "GRU", "RNN"}))
    return op.dim(0, 0) * op.dim(0, 1) * (size_from(op.shape(1), 0) + size_from(op.shape(2), 0));
  if (name == "Einsum") return einsum_work(op);
  if (name == "Attention" && op.node().domain.empty()) return attention_work(op, output_size);
  constexpr std::array heavy_kinds{"Attention", "MatMul", "Gemm", "Conv", "LSTM", "MoE", "Search"};
  return std::ranges::any_of(heavy_kinds, [&](std::string_view kind) { return name.text().contains(kind); })
             ? Dim()
             : Dim(0);
}

}  // namespace

Dim multiply_adds(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  const OpSchema* schema = analysis.schema(node);
  if (schema == nullptr) return {};
  if (index.outputs(node).empty()) return 0;

  std::vector<FactPtr> inputs;
  // The analysis owns the facts, so these pointers own nothing.
  for (const ValueId value : index.inputs(node))
    inputs.emplace_back(FactPtr(), value ? &analysis.fact(value) : nullptr);
  const OpContext op(index[node], *schema, index[node].attributes, inputs, no_subgraphs());
  return work_of(op, size_from(analysis.type(index.outputs(node)[0]).shape, 0));
}

}  // namespace graphlens::onnx
