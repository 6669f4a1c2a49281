#include "frontends/onnx/passes/opsets/resize.h"

#include <algorithm>
#include <cmath>

namespace graphlens::onnx::passes {
namespace {

std::vector<float> scales_of(const Conversion& node, std::size_t slot) {
  const Array array = node.read(slot);
  std::vector<float> scales(array.size());
  for (std::size_t at = 0; at < scales.size(); ++at) scales[at] = static_cast<float>(array.real(at));
  return scales;
}

bool enlarges(float scale) { return scale >= 1; }

Name empty_floats(Conversion& node, std::string_view role) {
  return node.add_constant(role, Array(DType::float32, {0}));
}

/// Before opset 11, the nearest pixel is the one below when enlarging, and the one above when shrinking.
std::string_view old_nearest_mode(const Conversion& node, std::size_t scales_slot) {
  if (node.was("Upsample")) return "floor";
  const std::vector<float> scales = scales_of(node, scales_slot);
  if (std::ranges::all_of(scales, enlarges)) return "floor";
  if (std::ranges::all_of(scales, [](float scale) { return scale <= 1; })) return "ceil";
  throw NearMiss("it enlarges one axis and shrinks another, which round differently");
}

}  // namespace

void scales_to_attribute(Conversion& node) {
  const std::vector<float> scales = scales_of(node, 1);
  node.edit().set_reals("scales", scales).inputs.resize(1);
}

void resize_to_upsample(Conversion& node) {
  if (!std::ranges::all_of(scales_of(node, 1), enlarges))
    throw NearMiss("it shrinks, and Upsample only enlarges");
  node.edit().set_op("Upsample");
}

void state_resize_coordinates(Conversion& node) {
  if (node.text("mode", "nearest") == "nearest")
    node.edit().set_string("nearest_mode", old_nearest_mode(node, 1));
  NodeDraft& draft = node.edit().set_string("coordinate_transformation_mode", "asymmetric");
  draft.inputs = {draft.inputs[0], node.target() < 13 ? empty_floats(node, "roi") : Name(), draft.inputs[1]};
}

void imply_resize_coordinates(Conversion& node) {
  const std::string_view mode = node.text("mode", "nearest");
  if (node.has_input(3)) throw NearMiss("it is given sizes, and not scales");
  if (mode == "cubic" || node.text("coordinate_transformation_mode", "half_pixel") != "asymmetric" ||
      (mode == "nearest" && node.text("nearest_mode", "round_prefer_floor") != old_nearest_mode(node, 2))) {
    throw NearMiss("it samples in a way that came with opset 11");
  }
  NodeDraft& draft = node.edit();
  std::erase_if(draft.attributes, [](const Attribute& attribute) { return attribute.name != "mode"; });
  draft.inputs = {draft.inputs[0], draft.inputs[2]};
}

void drop_empty_resize_inputs(Conversion& node) {
  if (node.text("coordinate_transformation_mode", "") == "tf_half_pixel_for_nn")
    throw NearMiss("tf_half_pixel_for_nn went with opset 13");
  if (node.has_input(2) && node.has_input(3)) node.set_input(2, Name());
}

void fill_absent_resize_inputs(Conversion& node) {
  if (node.target() < 11) return;
  if (!node.has_input(1)) node.set_input(1, empty_floats(node, "roi"));
  if (!node.has_input(2)) node.set_input(2, empty_floats(node, "scales"));
}

}  // namespace graphlens::onnx::passes
