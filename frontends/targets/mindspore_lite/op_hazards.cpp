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

/// Nothing unless the input is known to be these numbers.
std::optional<std::vector<double>> numbers_at(const Survey& survey, NodeId node, std::size_t slot) {
  return reals_of(survey.analysis().fact(survey.input(node, slot)));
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
    survey.changes(id,
                   fmt::format("leaves input {}{} empty, and the later inputs move left into its place", slot,
                               port != nullptr ? " (" + port->name + ")" : ""),
                   "Give that input its default value as a constant.");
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
    Diagnostic& hazard = survey.refuses(
        node, fmt::format("has a subgraph that reads '{}', an input of the graph around it", entry.name),
        "Pass that input through an Identity before this node, and read the result.");
    hazard.at.value = entry.name;
  }
}

void control_name(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  const Name name = index[node].name;
  constexpr std::string_view cure = "Give each If and Loop a name of its own.";
  if (name.empty() && !index.captures(node).empty()) {
    survey.changes(node, "has no name, and so its subgraphs lose the outer values that they read", cure);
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
    survey.changes(node, "is mistaken for an earlier If or Loop, as their names do not differ", cure)
        .related.push_back({at_node(index, other), "the earlier one"});
    return;
  }
}

void loop(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  for (const std::size_t slot : {0UZ, 1UZ}) {
    if (survey.input(node, slot)) continue;
    survey.changes(node,
                   fmt::format("omits its {}, for which nothing is supplied, so the While's inputs shift",
                               slot == 0 ? "trip count" : "condition"),
                   slot == 0 ? "Give it a large trip count." : "Give it a constant true as its condition.");
  }
  const auto bodies = index.subgraphs(node);
  if (bodies.empty() || index[bodies.front()].inputs.empty() ||
      index[index[bodies.front()].inputs.front()].reads == 0)
    return;
  survey.changes(node,
                 "reads its iteration number, which then runs down from the trip count, and not up from 0",
                 "Count in a carried value that starts at 0, and read that.");
}

// What parsers demand.

void constant(Survey& survey, NodeId node) {
  for (const Attribute& attribute : survey.index()[node].attributes) {
    if (attribute.name == "value" || attribute.name == "value_ints") continue;
    survey.refuses(node, fmt::format("holds its tensor in '{}'", attribute.name),
                   "Store it densely in 'value', or as an initializer.");
  }
}

void softmax(Survey& survey, NodeId node) {
  const auto& opsets = survey.index().model().opsets;
  const Shape& shape = type_at(survey, node, 0).shape;
  if (opsets.empty() || survey.index()[node].attribute("axis") != nullptr || !shape || shape->size() == 2)
    return;
  if ((opsets.front().version >= 13) == (survey.analysis().opset_version(node) >= 13)) return;
  survey.changes(node,
                 fmt::format("gets the default axis of opset {}, the version of the model's first import",
                             opsets.front().version),
                 "State the axis, or import the default domain first.");
}

void survey_unsqueeze(Survey& survey, NodeId node) {
  if (!survey.input(node, 1) || survey.own_constant(node, 1) != nullptr) return;
  survey.refuses(node, "takes its axes from no initializer or Constant of its own graph",
                 "Store the axes in that graph; fold-constants may do so.");
}

void survey_deform_conv(Survey& survey, NodeId node) {
  const std::size_t slot = survey.index()[node].op == "NPUDeformableConv2d" ? 1 : 3;
  if (survey.own_constant(node, slot) != nullptr && !survey.index()[survey.input(node, slot)].producer)
    return;
  survey.refuses(node, "takes its weight from no initializer of its own graph",
                 "Store the weight as an initializer of that graph.");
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
    survey.changes(node, "goes into the shape of its input, whose other readers then get it permuted too",
                   "Put an Identity before this node, or save as MindIR.");
}

void slice(Survey& survey, NodeId node) {
  const Shape& starts = type_at(survey, node, 1).shape;
  const ValueId value = survey.input(node, 1);
  if (!survey.is_needed(node) || !value || survey.input(node, 4) || survey.constant(node, 1) != nullptr)
    return;
  const NodeId producer = survey.index()[value].producer;
  const bool is_listed = producer && survey.index()[producer].attribute("value_ints") != nullptr;
  if (is_listed || !starts || !conflict(product(*starts), 1)) return;
  survey.changes(
      node,
      fmt::format("has {} computed starts, but what it omits of axes and steps is filled in for one",
                  product(*starts)),
      "Give it its axes and its steps.");
}

void survey_resize(Survey& survey, NodeId node) {
  const std::string_view mode = text_of(survey.index()[node], "coordinate_transformation_mode", "half_pixel");
  if (!std::ranges::contains(OpNames{"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"},
                             mode)) {
    survey.refuses(node, fmt::format("has the coordinate transformation '{}'", mode),
                   "Use half_pixel, pytorch_half_pixel, align_corners or asymmetric.");
  }
  const auto is_computed = [&](std::size_t slot) {
    return survey.input(node, slot) && survey.index()[survey.input(node, slot)].producer &&
           survey.constant(node, slot) == nullptr;
  };
  if (survey.is_needed(node) && survey.input(node, 1) && is_computed(2) && is_computed(3))
    survey.refuses(node, "computes both its scales and its sizes",
                   "Leave the empty one out, or make it a constant.");
}

void resized_axes(Survey& survey, NodeId id) {
  const Node& node = survey.index()[id];
  if (node.attribute("format") != nullptr) return;
  const bool is_cut = text_of(node, "mode", "") != "cubic";
  const bool has_sizes = survey.input(id, 3) && type_at(survey, id, 3).shape != Dims{0};
  const std::size_t slot = has_sizes ? 3 : (node.inputs.size() > 2 ? 2 : 1);
  const Shape& amounts = type_at(survey, id, slot).shape;
  if (!survey.is_needed(id) || !amounts || amounts->size() != 1 || !amounts->front().is_number()) return;
  const std::int64_t count = amounts->front().number();
  constexpr std::string_view cure =
      "Resize only the height and the width, with an amount for each of the four axes.";
  if (is_cut && survey.constant(id, slot) != nullptr && (count < 2 || count > 5)) {
    survey.refuses(id, fmt::format("has a list of {} scales or sizes", count), cure);
    return;
  }
  const auto axes = integers_of(node, "axes");
  const auto is = [&](const Integers& wanted) { return std::ranges::equal(axes, wanted); };
  const Shape& image = type_at(survey, id, 0).shape;
  if (!image || image->size() != 4) return;
  if (!axes.empty() && !is({2, 3}) && !is({-2, -1}) && !is({0, 1, 2, 3})) {
    survey.changes(id, "names its axes, which is not heeded", cure);
    return;
  }
  const Shape& result = survey.analysis().type(survey.index().outputs(id)[0]).shape;
  const auto scales = has_sizes ? std::nullopt : numbers_at(survey, id, slot);
  const bool scales_others = scales && scales->size() == 4 && ((*scales)[0] != 1 || (*scales)[1] != 1);
  const bool sizes_others = result && result->size() == 4 &&
                            (conflict((*result)[0], (*image)[0]) || conflict((*result)[1], (*image)[1]));
  if (is_cut && (scales_others || sizes_others))
    survey.changes(id, "resizes the batch or the channels, whose amounts are cut off", cure);
}

void random_normal(Survey& survey, NodeId node) {
  if (survey.is_needed(node) && std::ranges::contains(integers_of(survey.index()[node], "shape"), 0))
    survey.refuses(node, "makes a tensor with no elements", "Replace it by an empty constant.");
}

void survey_one_hot(Survey& survey, NodeId node) {
  const Tensor* values = survey.constant(node, 2);
  if (!survey.is_needed(node) || values == nullptr || values->dtype == DType::float32 ||
      values->dtype == DType::float64)
    return;
  constexpr std::string_view cure = "Give it float32 values, and cast its result.";
  if (values->dtype == DType::int32 || (values->dtype == DType::int64 && !survey.modes().keeps_dtype)) {
    survey.changes(node, "has integer values, and then gives float32", cure);
  } else {
    survey.refuses(node, fmt::format("has values of {}", values->dtype), cure);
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
    survey.changes(node, fmt::format("fills with {}, which int32 cannot hold", number),
                   "Keep the value within int32.");
}

void survey_pad(Survey& survey, NodeId node) {
  const Index& index = survey.index();
  const std::string_view mode = text_of(index[node], "mode", "constant");
  if (mode == "wrap") survey.refuses(node, "has the mode 'wrap'", "Build the result from Slice and Concat.");
  const ValueId pads = survey.input(node, 1);
  if (!survey.is_needed(node)) return;
  const std::vector<double> stated(std::from_range, integers_of(index[node], "pads"));
  if (mode == "edge" && std::ranges::any_of(numbers_at(survey, node, 1).value_or(stated),
                                            [](double amount) { return amount > 1; }))
    survey.changes(node, "repeats the edge more than once, where the tensor is then mirrored",
                   "Pad by one, several times over.");
  if (!pads) return;
  if (survey.input(node, 2) && survey.input(node, 3)) {
    survey.changes(node, "names its axes, and so its pads stay in ONNX's order",
                   "Give it pads for every axis, and no axes.");
  } else if (const Tensor* stored = survey.constant(node, 1)) {
    if (survey.modes().keeps_dtype && stored->dtype == DType::int64)
      survey.refuses(node, "has int64 pads, which stay so under KEEP_ORIGIN_DTYPE=1",
                     "Convert without that mode, or pass the pads through an Identity.");
  } else if (const NodeId producer = index[pads].producer; index[pads].reads > 1 &&
                                                           index[pads].graph == index.graph_of(node) &&
                                                           !(producer && index[producer].op == "Constant")) {
    survey.changes(node, "shares its computed pads, which are reordered for their other readers too",
                   "Give it its own copy of the pads, through an Identity.");
  }
}

void einsum(Survey& survey, NodeId node) {
  if (!survey.is_needed(node)) return;
  const std::string_view equation = text_of(survey.index()[node], "equation", "");
  const EinsumPlan plan = plan_einsum(equation);
  constexpr std::string_view cure = "Write it with MatMul, Transpose, Mul and ReduceSum.";
  if (plan.form == EinsumPlan::Form::none) {
    survey.refuses(
        node, fmt::format("has the equation '{}', which fits none of the converter's forms", equation), cure);
  } else if (!plan.is_sound) {
    survey.changes(
        node,
        fmt::format("has the equation '{}', which is taken for a form that does not compute it", equation),
        cure);
  }
}

void survey_random_uniform_like(Survey& survey, NodeId node) {
  const DType dtype = survey.analysis().type(survey.index().outputs(node)[0]).dtype;
  if (survey.is_needed(node) && is_float(dtype) && bits_of(dtype) < 32)
    survey.changes(node, fmt::format("gives {}, and then float32", dtype),
                   "Draw float32 samples, and cast them.");
}

constexpr auto hazards = std::to_array<OpHazard>({
    {Stage::parsing, "Constant", constant},
    {Stage::parsing, "Softmax", softmax},
    {Stage::captures, "If Loop", captures},
    {Stage::captures, "If Loop", control_name},
    {Stage::loops, "Loop", captures},
    {Stage::loops, "Loop", loop},
    // Resize is sound with any of its inputs left out.
    {Stage::inputs, "Clip Dropout GRU LSTM NonMaxSuppression Slice", empty_input},
    {Stage::inputs, "Transpose", input_transpose},
    {Stage::inputs, "Slice", slice},
    {Stage::inputs, "Resize", survey_resize},
    {Stage::inputs, "Unsqueeze", survey_unsqueeze},
    {Stage::inputs, "RandomNormal", random_normal},
    {Stage::inputs, "OneHot", survey_one_hot},
    {Stage::dtypes, "ConstantOfShape", constant_of_shape},
    {Stage::pad, "Pad", empty_input},
    {Stage::pad, "Pad", survey_pad},
    {Stage::einsum, "Einsum", einsum},
    {Stage::quantize_linear, "QuantizeLinear", survey_quantize},
    {Stage::quantize_linear, "DequantizeLinear", survey_dequantize},
    {Stage::deform_conv, "MMCVModulatedDeformConv2d NPUDeformableConv2d", survey_deform_conv},
    {Stage::custom_op, "RandomUniformLike", survey_random_uniform_like},
    {Stage::format, "Resize Upsample", resized_axes},
});

}  // namespace

std::span<const OpHazard> op_hazards() { return hazards; }

}  // namespace graphlens::onnx::lite
