#include "frontends/onnx/cost_rules.h"

#include <algorithm>
#include <array>

namespace graphlens::onnx {
namespace {

std::int64_t first_integer(const Node& node, std::string_view name, std::int64_t fallback) {
  const Attribute* attribute = node.attribute(name);
  return attribute != nullptr && !attribute->integers().empty() ? attribute->integers().front() : fallback;
}

Dim loop_iterations(const Analysis& analysis, NodeId node, GraphId body) {
  const Index& index = analysis.index();
  const auto inputs = index.inputs(node);
  if (inputs.empty() || index[body].outputs.empty()) return {};
  const Dim starts = inputs.size() > 1 && inputs[1] ? analysis.fact(inputs[1]).only_element() : 1;
  const Dim most = max(analysis.fact(inputs[0]).only_element(), 0);
  if (starts.is(0) || most.is(0)) return 0;
  return analysis.fact(index[body].outputs.front()).only_element().is(1) ? starts * most : Dim();
}

Dim scan_iterations(const Analysis& analysis, NodeId node) {
  const Node& record = analysis.index()[node];
  const auto inputs = analysis.index().inputs(node);
  const std::int64_t scanned = first_integer(record, "num_scan_inputs", 0);
  if (scanned < 1 || scanned > std::ssize(inputs)) return {};
  const Shape& shape = analysis.type(inputs[inputs.size() - static_cast<std::size_t>(scanned)]).shape;
  if (!shape) return {};
  // The first Scan ran over a batch too.
  if (analysis.opset_version(node) < 9) return shape->size() >= 2 ? (*shape)[0] * (*shape)[1] : Dim();
  std::int64_t axis = first_integer(record, "scan_input_axes", 0);
  if (axis < 0) axis += std::ssize(*shape);
  return axis >= 0 && axis < std::ssize(*shape) ? (*shape)[static_cast<std::size_t>(axis)] : Dim();
}

/// Whether the value is what a DequantizeLinear gives, at most rearranged.
bool is_dequantized(const Index& index, ValueId value) {
  constexpr auto rearranging = std::to_array<std::string_view>(
      {"Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze"});
  constexpr int furthest = 8;
  for (int step = 0; step < furthest && value && index[value].producer; ++step) {
    const NodeId producer = index[value].producer;
    if (index[producer].op == "DequantizeLinear") return true;
    if (!std::ranges::contains(rearranging, index[producer].op.text()) || index.inputs(producer).empty())
      break;
    value = index.inputs(producer).front();
  }
  return false;
}

class OnnxCostRules final : public CostRules {
 public:
  [[nodiscard]] ControlKind control_kind(const Node& node) const override {
    const bool is_loop = node.op == "Loop" || node.op == "Scan" || node.op == "SequenceMap";
    return is_loop ? ControlKind::loop : CostRules::control_kind(node);
  }

  [[nodiscard]] Dim runs(const Analysis& analysis, NodeId node, GraphId graph) const override {
    const Index& index = analysis.index();
    const Node& record = index[node];
    if (!record.domain.empty() || index[graph].attribute == nullptr || record.inputs.empty()) return {};
    if (record.op == "Loop") return loop_iterations(analysis, node, graph);
    if (record.op == "Scan") return scan_iterations(analysis, node);
    if (record.op != "If") return {};
    const Dim condition = analysis.fact(index.inputs(node).front()).only_element();
    return index[graph].attribute->name == "then_branch" ? condition : 1 - condition;
  }

  [[nodiscard]] std::optional<std::uint64_t> packed_parameters(const Index& index, Use use,
                                                               std::uint64_t elements) const override {
    const Node& node = index[use.node];
    if (use.slot > 0 && node.op == "DequantizeLinear" && first_integer(node, "block_size", 0) > 0) return 0;
    if (node.domain != "com.microsoft") return std::nullopt;
    if (node.op == "MatMulNBits" || node.op == "MatMulBnb4") {
      constexpr std::uint32_t bias = 5;
      if (use.slot == 0 || use.slot == bias) return std::nullopt;
      if (use.slot > 1 || elements == 0) return 0;
      // The last block of each column may be padded.
      const std::array matrix{first_integer(node, "K", 0), first_integer(node, "N", 0)};
      return static_cast<std::uint64_t>(element_count(matrix).value_or(0));
    }
    const auto unpacked = [&](std::string_view bits) {
      const Tensor* stored = index[index.inputs(use.node)[use.slot]].initializer;
      const bool is_packed = stored != nullptr && stored->dtype == DType::uint8;
      return elements *
             static_cast<std::uint64_t>(is_packed ? 8 / std::clamp(first_integer(node, bits, 4), 1L, 8L) : 1);
    };
    if (node.op == "GatherBlockQuantized" && use.slot != 1) return use.slot == 0 ? unpacked("bits") : 0;
    if (node.op == "QMoE") {
      if (std::ranges::contains(std::array{2U, 5U, 8U}, use.slot)) return unpacked("expert_weight_bits");
      if (std::ranges::contains(std::array{3U, 6U, 9U, 11U, 12U, 13U}, use.slot)) return 0;
    }
    return std::nullopt;
  }

  [[nodiscard]] Precision precision(const Analysis& analysis, NodeId node) const override {
    const Index& index = analysis.index();
    if (index[node].op.text().starts_with("DynamicQuantize")) return Precision::quantized;
    const auto inputs = index.inputs(node);
    if (inputs.size() < 2) return Precision::unquantized;
    // Runtimes fuse an op between DequantizeLinears into an integer one.
    const std::array is_quantized{is_dequantized(index, inputs[0]), is_dequantized(index, inputs[1])};
    if (is_quantized[0] && is_quantized[1]) return Precision::quantized;
    return is_quantized[1] ? Precision::quantized_weights : CostRules::precision(analysis, node);
  }
};

}  // namespace

const CostRules& cost_rules() {
  static const OnnxCostRules rules;
  return rules;
}

}  // namespace graphlens::onnx
