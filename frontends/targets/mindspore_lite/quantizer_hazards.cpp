// What goes wrong as the converter bypasses every QuantizeLinear and DequantizeLinear.

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "frontends/onnx/ops/rules.h"
#include "frontends/targets/mindspore_lite/quantization.h"
#include "frontends/targets/mindspore_lite/survey.h"

namespace graphlens::onnx::lite {
namespace {

/// Past this many values, what a quantizer's integers meet is taken as unknown.
constexpr std::size_t most_followed = 256;

/// Whether the op does to floats in that slot what it would to their integers. Its domain may be ours by now.
bool carries(const Node& node, std::size_t slot) {
  constexpr std::string_view of_first =
      "Clip DepthToSpace Expand Flatten Gather GatherD GatherElements GatherND Identity MaxPool Pad "
      "PadFusion Relu Reshape Resize Slice SpaceToDepth Split Squeeze StridedSlice Tile Transpose Unsqueeze";
  const std::string_view op = node.op.text();
  return ops::is_among(op, "Concat Max Min") || (op == "Where" && slot > 0) ||
         (slot == 0 && ops::is_among(op, of_first));
}

void follow_integers(Survey& survey, NodeId quantizer) {
  const Index& index = survey.index();
  std::vector<ValueId> values{index.outputs(quantizer)[0]};
  for (std::size_t next = 0; next < std::min(values.size(), most_followed); ++next) {
    if (survey.is_output(values[next])) {
      survey.changes(quantizer, hazard::quantize_unpaired,
                     "is bypassed, so that the model gives floats for integers");
      return;
    }
    for (const Use use : index.uses(values[next])) {
      const Node& reader = index[use.node];
      if (!survey.is_needed(use.node) || reader.outputs.empty()) continue;
      if (carries(reader, use.slot)) {
        const std::size_t count = reader.op == "Split" ? reader.outputs.size() : 1;
        for (std::size_t slot = 0; slot < count; ++slot) values.push_back(index.outputs(use.node)[slot]);
      } else if (is_named(reader,
                          {"Cast", "CastLike", "Add", "Sub", "Mul", "Div", "Equal", "Greater", "Less"})) {
        survey.changes(quantizer, hazard::quantize_unpaired,
                       "is bypassed, so that an op that computes with its integers reads floats");
        return;
      }
    }
  }
}

/// False only if the two are known to differ. A zero point that is left out is 0.
bool may_share_parameters(const Survey& survey, NodeId first, NodeId second) {
  const auto numbers = [&](NodeId node, std::size_t slot) {
    const ValueId value = survey.input(node, slot);
    return value ? reals_of(survey.analysis().fact(value)) : std::vector{0.0};
  };
  return std::ranges::all_of(std::array{1UZ, 2UZ}, [&](std::size_t slot) {
    const auto ours = numbers(first, slot);
    const auto theirs = numbers(second, slot);
    const auto is_close = [](double a, double b) { return std::abs(a - b) <= 1e-6 * std::abs(a); };
    return !ours || !theirs || ours->size() != theirs->size() || std::ranges::equal(*ours, *theirs, is_close);
  });
}

/// Where the integers that a DequantizeLinear reads come from.
struct IntegerSources {
  /// Some come from a QuantizeLinear, or from where that cannot be told.
  bool may_be_quantized = false;
  bool has_other_parameters = false;
};

IntegerSources sources_of_integers(const Survey& survey, NodeId dequantizer) {
  const Index& index = survey.index();
  IntegerSources sources;
  // Each with whether it arrives unchanged.
  std::vector<std::pair<ValueId, bool>> pending{{survey.input(dequantizer, 0), true}};
  std::set<ValueId> seen;
  while (!pending.empty()) {
    const auto [value, is_carried] = pending.back();
    pending.pop_back();
    if (!value || is_float(survey.analysis().type(value).dtype) || !seen.insert(value).second) continue;
    if (seen.size() > most_followed) return {.may_be_quantized = true};
    const NodeId producer = index[value].producer;
    if (!producer) {
      sources.may_be_quantized |= index[value].initializer == nullptr && index[value].graph != main_graph;
    } else if (index[producer].op == "QuantizeLinear") {
      sources.may_be_quantized = true;
      sources.has_other_parameters |= is_carried && !may_share_parameters(survey, producer, dequantizer);
    } else if (index[producer].has_subgraphs || survey.analysis().schema(producer) == nullptr ||
               index[producer].op == "DynamicQuantizeLinear") {
      sources.may_be_quantized = true;
    } else {
      for (std::size_t slot = 0; const ValueId input : index.inputs(producer))
        pending.emplace_back(input, carries(index[producer], slot++) && is_carried);
    }
  }
  return sources;
}

}  // namespace

void survey_quantize(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  const Tensor* scale = survey.own_constant(node, 1);
  const Tensor* zero_point = survey.own_constant(node, 2);
  const CodedRule& rule = hazard::quantize_inputs;
  if (!survey.input(node, 2)) {
    survey.refuses(node, rule, "has no zero point");
  } else if (scale == nullptr || zero_point == nullptr) {
    survey.refuses(node, rule,
                   "takes its scale or its zero point from no initializer or Constant of its own graph");
  } else if (zero_point->dtype != DType::int8 && zero_point->dtype != DType::uint8) {
    survey.refuses(node, rule, fmt::format("has a zero point of {}", zero_point->dtype));
  } else if (zero_point->dtype == DType::uint8 && index[survey.input(node, 2)].producer) {
    survey.refuses(node, rule, "takes a uint8 zero point from a Constant");
  } else if (survey.modes().is_for_ascend && survey.constant(node, 0) != nullptr &&
             element_count(scale->dims) == 1) {
    survey.refuses(node, hazard::quantize_per_tensor,
                   "quantizes a weight per tensor, and for Ascend it must be per channel");
  } else if (survey.is_needed(node)) {
    follow_integers(survey, node);
  }
}

void survey_dequantize(Survey& survey, NodeId node) {
  // For Ascend, the import itself stores a weight as integers, and notes the parameters.
  if (!survey.input(node, 0) || !survey.is_needed(node) || has_quant_params(survey.index()[node])) return;
  const IntegerSources sources = sources_of_integers(survey, node);
  if (!sources.may_be_quantized) {
    survey.changes(
        node, hazard::quantize_unpaired,
        "follows no QuantizeLinear and is bypassed, so that its readers get the integers unscaled");
  } else if (sources.has_other_parameters) {
    survey.changes(node, hazard::quantize_unpaired,
                   "has other parameters than the QuantizeLinear before it, and they are dropped");
  }
}

}  // namespace graphlens::onnx::lite
