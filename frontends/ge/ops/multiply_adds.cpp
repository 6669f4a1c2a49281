#include "frontends/ge/ops/multiply_adds.h"

#include <algorithm>
#include <array>

#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ports.h"

namespace graphlens::ge {
namespace {

Type framework_type(const Analysis& analysis, std::span<const Declaration> ports, std::size_t slot,
                    ValueId value) {
  const DeclaredType* origin = slot < ports.size() ? &description_of(ports[slot]).origin : nullptr;
  if (origin != nullptr && origin->has_shape) return type_of(*origin);
  const Type& type = analysis.type(value);
  return type.layout.text().contains("FRACTAL") || type.layout.text().contains("C0") ? Type() : type;
}

/// Each output element takes one filter.
Dim filter_size(const Type& filter) {
  const std::size_t filters = filter.layout.text().find('N');
  if (!filter.shape || filter.shape->size() != filter.layout.text().size() || filter.layout == "ND" ||
      filters == std::string_view::npos)
    return {};
  Dims dims = *filter.shape;
  dims[filters] = 1;
  return product(dims);
}

Dim inner_size(const Node& node, const Type& left) {
  if (!left.shape || left.shape->size() < 2) return {};
  const auto is_transposed = node.integer(node.op.text().starts_with("Batch") ? "adj_x1" : "transpose_x1");
  if (!is_transposed && is_fused(node)) return {};
  return (*left.shape)[left.shape->size() - (is_transposed.value_or(0) != 0 ? 2 : 1)];
}

}  // namespace

Dim multiply_adds(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  const Node& record = index[node];
  const std::string_view op = record.op.text();
  const bool is_product = op == "MatMul" || op == "MatMulV2" || op == "BatchMatMul" || op == "BatchMatMulV2";
  if (!is_product && op != "Conv2D") {
    constexpr std::array heavy_kinds{"Attention",       "MatMul", "Matmul", "Gemm", "Conv",
                                     "FullyConnection", "LSTM",   "GRU",    "RNN"};
    const bool is_heavy =
        std::ranges::any_of(heavy_kinds, [&](std::string_view kind) { return op.contains(kind); });
    return is_heavy || analysis.schema(node) == nullptr ? Dim() : Dim(0);
  }
  if (record.inputs.size() < 2 || record.outputs.empty()) return {};
  const Shape output =
      framework_type(analysis, record.details->output_ports, 0, index.outputs(node)[0]).shape;
  const std::size_t slot = is_product ? 0 : 1;
  const Type operand = framework_type(analysis, record.details->input_ports, slot, index.inputs(node)[slot]);
  return output ? product(*output) * (is_product ? inner_size(record, operand) : filter_size(operand))
                : Dim();
}

}  // namespace graphlens::ge
