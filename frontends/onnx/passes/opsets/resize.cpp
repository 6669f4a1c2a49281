#include "frontends/onnx/passes/opsets/resize.h"

#include <algorithm>
#include <cmath>

namespace graphlens::onnx::passes {
namespace {

std::vector<float> scales_of(const Op& node, std::size_t slot) {
  const Array array = value_of(node, slot);
  std::vector<float> scales(array.size());
  for (std::size_t at = 0; at < scales.size(); ++at) scales[at] = static_cast<float>(array.real(at));
  return scales;
}

bool enlarges(float scale) { return scale >= 1; }

Name empty_floats(const Op& node, std::string_view role) {
  return node.add_constant(role, Array(DType::float32, {0}));
}

/// Before opset 11, the nearest pixel is the one below when enlarging, and the one above when shrinking.
std::string_view old_nearest_mode(const Op& node, std::size_t scales_slot) {
  if (node.node().op == "Upsample") return "floor";
  const std::vector<float> scales = scales_of(node, scales_slot);
  if (std::ranges::all_of(scales, enlarges)) return "floor";
  if (std::ranges::all_of(scales, [](float scale) { return scale <= 1; })) return "ceil";
  throw NearMiss("it enlarges one axis and shrinks another, which round differently");
}

}  // namespace

void scales_to_attribute(const Op& node) {
  const std::vector<float> scales = scales_of(node, 1);
  node.edit().set_reals("scales", scales).inputs.resize(1);
}

void resize_to_upsample(const Op& node) {
  if (!std::ranges::all_of(scales_of(node, 1), enlarges))
    throw NearMiss("it shrinks, and Upsample only enlarges");
  node.edit().set_op("Upsample");
}

void state_resize_coordinates(const Op& node) {
  if (node.text("mode", "nearest") == "nearest")
    node.edit().set_string("nearest_mode", old_nearest_mode(node, 1));
  NodeDraft& draft = node.edit().set_string("coordinate_transformation_mode", "asymmetric");
  draft.inputs = {draft.inputs[0], node.opset() < 13 ? empty_floats(node, "roi") : Name(), draft.inputs[1]};
}

void imply_resize_coordinates(const Op& node) {
  const std::string_view mode = node.text("mode", "nearest");
  if (node.has_input(3)) throw NearMiss("it is given sizes, and not scales");
  if (mode == "cubic" || node.text("coordinate_transformation_mode", "half_pixel") != "asymmetric" ||
      (mode == "nearest" && node.text("nearest_mode", "round_prefer_floor") != old_nearest_mode(node, 2))) {
    throw NearMiss("it samples in a way that came with opset 11");
  }
  NodeDraft& draft = node.edit();
  // The last two matter only to modes that were refused above.
  for (const char* name :
       {"coordinate_transformation_mode", "nearest_mode", "cubic_coeff_a", "extrapolation_value"})
    draft.erase(name);
  draft.inputs = {node.input_name(0), node.input_name(2)};
}

void drop_empty_resize_inputs(const Op& node) {
  if (node.text("coordinate_transformation_mode", "") == "tf_half_pixel_for_nn")
    throw NearMiss("tf_half_pixel_for_nn went with opset 13");
  if (!node.has_input(2) || !node.has_input(3)) return;
  const auto is_empty = [&](std::size_t slot) { return node.input_type(slot).shape == Dims{0}; };
  if (!is_empty(2) && !is_empty(3)) throw NearMiss("which of its scales and sizes is empty is not known");
  set_input(node, is_empty(2) ? 2 : 3, Name());
}

void fill_absent_resize_inputs(const Op& node) {
  if (node.opset() < 11) return;
  if (!node.has_input(1)) set_input(node, 1, empty_floats(node, "roi"));
  if (!node.has_input(2)) set_input(node, 2, empty_floats(node, "scales"));
}

}  // namespace graphlens::onnx::passes
