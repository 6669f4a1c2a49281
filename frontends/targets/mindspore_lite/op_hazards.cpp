#include <algorithm>
#include <array>
#include <utility>

#include "frontends/onnx/ops/rules.h"
#include "frontends/targets/mindspore_lite/einsum.h"
#include "frontends/targets/mindspore_lite/survey.h"

namespace graphlens::onnx::lite {
namespace {

const Type& type_at(const Survey& survey, NodeId node, std::size_t slot) {
  return survey.analysis().type(survey.input(node, slot));
}

void empty_input(Survey& survey, NodeId id) {
  const Node& node = survey.index()[id];
  // Ascend's own mapper puts a Clip's inputs back.
  if (node.op == "Clip" && survey.modes().is_for_ascend) return;
  // Its recurrent ops have no port for the sequence lengths, and count on the shift.
  const bool is_recurrent = node.op == "LSTM" || node.op == "GRU";
  for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
    if (!node.inputs[slot].empty() || (is_recurrent && slot == 4)) continue;
    const auto later = std::ranges::find_if_not(node.inputs.subspan(slot), &Name::empty);
    if (later == node.inputs.end()) return;
    const OpSchema* schema = survey.analysis().schema(id);
    const Port* port = schema != nullptr ? schema->input_port(slot) : nullptr;
    survey.changes(id, hazard::empty_input,
                   fmt::format("leaves input {}{} empty, and the later inputs move left into its place", slot,
                               port != nullptr ? " (" + port->name + ")" : ""));
    return;
  }
}

// If and Loop.

void captures(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  for (const ValueId value : index.captures(node)) {
    const ValueEntry& entry = index[value];
    if (entry.kind != ValueKind::input || entry.initializer != nullptr || entry.graph != index.graph_of(node))
      continue;
    Diagnostic& found = survey.refuses(
        node, hazard::captured_input,
        fmt::format("has a subgraph that reads '{}', an input of the graph around it", entry.name));
    found.at.value = entry.name;
  }
}

void control_name(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  const Name name = index[node].name;

  if (name.empty() && !index.captures(node).empty()) {
    survey.changes(node, hazard::control_name,
                   "has no name, and so its subgraphs lose the outer values that they read");
    return;
  }
  // Graphs that one node owns follow each other, so this finds the earlier owners of the same graph or around
  // it.
  for (const GraphId graph : survey.graphs()) {
    const NodeId other = index[graph].owner;
    if (other == node) return;
    if (!other || index[other].name != name) continue;
    GraphId around = index.graph_of(node);
    while (around && around != graph) around = index[around].parent;
    if (!around && index.graph_of(other) != index.graph_of(node)) continue;
    survey
        .changes(node, hazard::control_name,
                 "is mistaken for an earlier If or Loop, as their names do not differ")
        .related.push_back({at_node(index, other), "the earlier one"});
    return;
  }
}

// What parsers demand.

void softmax(Survey& survey, NodeId node) {
  const auto& opsets = survey.index().model().opsets;
  const Shape& shape = type_at(survey, node, 0).shape;
  if (opsets.empty() || survey.index()[node].attribute("axis") != nullptr || !shape || shape->size() == 2)
    return;
  if ((opsets.front().version >= 13) == (survey.analysis().opset_version(node) >= 13)) return;
  survey.changes(node, hazard::softmax_import,
                 fmt::format("gets the default axis of opset {}, the version of the model's first import",
                             opsets.front().version));
}

void survey_deform_conv(Survey& survey, NodeId node) {
  const std::size_t slot = survey.index()[node].op == "NPUDeformableConv2d" ? 1 : 3;
  if (survey.own_constant(node, slot) != nullptr && !survey.index()[survey.input(node, slot)].producer)
    return;
  survey.refuses(node, hazard::deform_conv_weight, "takes its weight from no initializer of its own graph");
}

// What adjusters get wrong.

void input_transpose(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  const ValueId value = survey.input(node, 0);
  if (survey.modes().saves_mindir || !survey.is_needed(node) || !value ||
      !std::ranges::equal(integers_of(index[node], "perm"), Integers{0, 3, 1, 2}))
    return;
  const ValueEntry& input = index[value];
  if (input.kind != ValueKind::input || input.graph != main_graph || input.initializer != nullptr ||
      index.graph_of(node) != main_graph || !type_at(survey, node, 0).shape)
    return;
  const auto is_other = [&](const Use& use) { return use.node != node && survey.is_needed(use.node); };
  if (std::ranges::any_of(index.uses(value), is_other) || survey.is_output(value))
    survey.changes(node, hazard::input_transpose,
                   "goes into the shape of its input, whose other readers then get it permuted too");
}

void survey_one_hot(Survey& survey, NodeId node) {
  const Tensor* values = survey.constant(node, 2);
  if (!survey.is_needed(node) || values == nullptr || values->dtype == DType::float32 ||
      values->dtype == DType::float64)
    return;

  if (values->dtype == DType::int32 || (values->dtype == DType::int64 && !survey.modes().keeps_dtype)) {
    survey.changes(node, hazard::one_hot_values, "has integer values, and then gives float32");
  } else {
    survey.refuses(node, hazard::one_hot_values, fmt::format("has values of {}", values->dtype));
  }
}

void constant_of_shape(Survey& survey, NodeId node) {
  const Attribute* value = survey.index()[node].attribute("value");
  if (!survey.is_needed(node) || survey.modes().keeps_dtype || value == nullptr || value->tensors().empty())
    return;
  const Fact fill = fact_of(*value->tensors().front());
  if (fill.type.dtype != DType::int64 || !fill.elements || fill.elements->empty()) return;
  const std::int64_t number = fill.elements->front().number();
  if (!std::in_range<std::int32_t>(number))
    survey.changes(node, hazard::wide_constant,
                   fmt::format("fills with {}, which int32 cannot hold", number));
}

void survey_pad(Survey& survey, NodeId node) {
  const Tensor* pads = survey.constant(node, 1);
  const bool names_axes = survey.input(node, 2) && survey.input(node, 3);
  if (survey.is_needed(node) && survey.modes().keeps_dtype && pads != nullptr &&
      pads->dtype == DType::int64 && !names_axes)
    survey.refuses(node, hazard::pad_amounts, "has int64 pads, which stay so under KEEP_ORIGIN_DTYPE=1");
}

void einsum(Survey& survey, NodeId node) {
  if (!survey.is_needed(node)) return;
  const std::string_view equation = text_of(survey.index()[node], "equation", "");
  const EinsumPlan plan = plan_einsum(equation);
  if (plan.form == EinsumPlan::Form::none) {
    survey.refuses(node, hazard::einsum_form,
                   fmt::format("has the equation '{}', which fits none of the converter's forms", equation));
  } else if (!plan.is_sound) {
    survey.changes(
        node, hazard::einsum_form,
        fmt::format("has the equation '{}', which is taken for a form that does not compute it", equation));
  }
}

constexpr auto hazards = std::to_array<OpHazard>({
    {Stage::parsing, "Softmax", softmax},
    {Stage::captures, "If Loop", captures},
    {Stage::captures, "If Loop", control_name},
    {Stage::loops, "Loop", captures},
    // Resize is sound with any of its inputs left out.
    {Stage::inputs, "Clip Dropout GRU LSTM NonMaxSuppression Slice", empty_input},
    {Stage::inputs, "Transpose", input_transpose},
    {Stage::inputs, "OneHot", survey_one_hot},
    {Stage::dtypes, "ConstantOfShape", constant_of_shape},
    {Stage::pad, "Pad", empty_input},
    {Stage::pad, "Pad", survey_pad},
    {Stage::einsum, "Einsum", einsum},
    {Stage::quantize_linear, "QuantizeLinear", survey_quantize},
    {Stage::quantize_linear, "DequantizeLinear", survey_dequantize},
    {Stage::deform_conv, "MMCVModulatedDeformConv2d NPUDeformableConv2d", survey_deform_conv},
});

}  // namespace

std::span<const OpHazard> op_hazards() { return hazards; }

}  // namespace graphlens::onnx::lite
