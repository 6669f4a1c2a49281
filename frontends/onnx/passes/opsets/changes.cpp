#include "frontends/onnx/passes/opsets/changes.h"

#include <algorithm>
#include <map>

#include "frontends/onnx/passes/opsets/expansions.h"
#include "frontends/onnx/passes/opsets/resize.h"

namespace graphlens::onnx::passes {
namespace {

constexpr AttributeType one_integer{AttributeKind::integer};
constexpr AttributeType one_real{AttributeKind::real};
constexpr AttributeType integer_list{AttributeKind::integer, true};

void refuse(Conversion& /*node*/) {
  throw NearMiss("the op was redefined on the way, and there is no adapter for that");
}

void forbid(const Conversion& node, std::string_view attribute, OpNames values) {
  if (const std::string_view value = node.text(attribute, ""); std::ranges::contains(values, value)) {
    throw NearMiss("that opset has no {}=\"{}\"", attribute, value);
  }
}

void erase(Conversion& node, std::string_view attribute) {
  if (node.attribute(attribute) != nullptr) node.edit().erase(attribute);
}

void axes_to_input(Conversion& node) { node.attribute_to_input("axes", 1); }

void axes_to_attribute(Conversion& node) {
  node.input_to_attribute(1, "axes", integer_list);
  if (node.attribute("axes") == nullptr && node.integer("noop_with_empty_axes", 0) != 0)
    throw NearMiss("it reduces no axis");
  erase(node, "noop_with_empty_axes");
}

/// Before opset 7, the second operand lines up with the first from `axis` on.
void broadcast_as_numpy(Conversion& node) {
  if (node.integer("broadcast", 0) != 0 && node.attribute("axis") != nullptr) {
    const std::size_t end = axis_in(node.integer("axis", 0), node.rank(0)) + node.rank(1);
    Integers axes;
    for (std::size_t axis = end; axis < node.rank(0); ++axis)
      axes.push_back(static_cast<std::int64_t>(node.rank(1) + axis - end));
    if (!axes.empty()) {
      NodeDraft& padded = node.add("Unsqueeze", {node.inputs()[1]});
      if (node.target() < 13) padded.set_integers("axes", axes);
      if (node.target() >= 13) padded.inputs.push_back(node.add_constant("axes", Array::of(axes)));
      node.set_input(1, padded.output());
    }
  }
  erase(node, "axis");
  erase(node, "broadcast");
}

void drop_is_test(Conversion& node) {
  if (node.integer("is_test", 0) == 0) throw NearMiss("it runs in training mode");
  erase(node, "is_test");
}

void require_single_slope(Conversion& node) {
  const Shape& slope = node.input_type(1).shape;
  if (!slope || !product(*slope).is(1))
    throw NearMiss("before opset 7, it is not said which axis its slopes are for");
}

void require_equal_shapes(Conversion& node) {
  for (std::size_t slot = 1; slot < node.inputs().size(); ++slot) {
    if (!provably_same(node.input_type(0).shape, node.input_type(slot).shape))
      throw NearMiss("it broadcasts only from opset 8");
  }
}

void drop_spatial(Conversion& node) {
  if (node.integer("spatial", 1) == 0) throw NearMiss("spatial=0 went with opset 9");
  erase(node, "spatial");
}

void require_inference(Conversion& node) {
  if (std::ranges::any_of(node.outputs().subspan(1), [](Name name) { return !name.empty(); }))
    throw NearMiss("it runs in training mode");
  if (node.outputs().size() > 1) node.edit().outputs.resize(1);
}

void require_unread_mask(Conversion& node) {
  if (node.is_output_read(1)) throw NearMiss("its mask is read, which changed in opsets 10 and 12");
  if (node.outputs().size() > 1) node.edit().outputs.resize(1);
}

void dropout_ratio_to_input(Conversion& node) {
  require_unread_mask(node);
  node.attribute_to_input("ratio", 1);
}

void dropout_inputs_to_attributes(Conversion& node) {
  require_unread_mask(node);
  if (node.has_input(2) && !node.read(2).is_all(0)) throw NearMiss("it runs in training mode");
  if (node.inputs().size() > 2) node.edit().inputs.resize(2);
  node.input_to_attribute(1, "ratio", one_real);
  erase(node, "seed");
}

void slice_to_inputs(Conversion& node) {
  node.attribute_to_input("starts", 1);
  node.attribute_to_input("ends", 2);
  node.attribute_to_input("axes", 3);
}

void slice_to_attributes(Conversion& node) {
  if (node.has_input(4) && !node.read(4).is_all(1)) throw NearMiss("steps came with opset 10");
  if (node.inputs().size() > 4) node.edit().inputs.resize(4);
  node.input_to_attribute(3, "axes", integer_list);
  node.input_to_attribute(2, "ends", integer_list);
  node.input_to_attribute(1, "starts", integer_list);
}

void slice_axes_from_start(Conversion& node) {
  if (!node.has_input(3)) return;
  Integers axes = node.read(3).integers();
  if (std::ranges::all_of(axes, [](std::int64_t axis) { return axis >= 0; })) return;
  Array counted = node.read(3);
  for (std::size_t at = 0; at < axes.size(); ++at)
    counted.set_integer(at, static_cast<std::int64_t>(axis_in(axes[at], node.rank(0))));
  node.set_input(3, node.add_constant("axes", counted));
}

/// Negative axes came with opset 11.
void axes_from_start(Conversion& node) {
  for (const std::string_view name : {"axis", "axes"}) {
    const Attribute* found = node.attribute(name);
    if (found == nullptr ||
        std::ranges::all_of(found->integers(), [](std::int64_t axis) { return axis >= 0; }))
      continue;
    Integers axes(std::from_range, found->integers());
    const std::size_t rank = node.rank(0) + (node.op() == "Unsqueeze" ? axes.size() : 0);
    for (std::int64_t& axis : axes) axis += axis < 0 ? static_cast<std::int64_t>(rank) : 0;
    found->type.is_list ? node.edit().set_integers(name, axes) : node.edit().set_integer(name, axes.front());
  }
}

void k_to_input(Conversion& node) {
  node.set_input(1, node.add_constant("k", Array::of(Integers{node.integer("k", 0)})));
  erase(node, "k");
}

void bounds_to_inputs(Conversion& node) {
  node.attribute_to_input("min", 1, true);
  node.attribute_to_input("max", 2, true);
}

void bounds_to_attributes(Conversion& node) {
  if (node.has_input(1) && node.has_input(2) && node.read(1).real(0) > node.read(2).real(0))
    throw NearMiss("its min is above its max, which runtimes refuse before opset 11");
  node.input_to_attribute(2, "max", one_real);
  node.input_to_attribute(1, "min", one_real);
}

void pads_to_inputs(Conversion& node) {
  node.attribute_to_input("pads", 1);
  node.attribute_to_input("value", 2, true);
}

void pads_to_attributes(Conversion& node) {
  node.input_to_attribute(2, "value", one_real);
  node.input_to_attribute(1, "pads", integer_list);
}

void add_zero_addend(Conversion& node) {
  if (!node.has_input(2)) node.set_input(2, node.add_constant("addend", Array(node.dtype(0), {1})));
}

void constant_to_tensor(Conversion& node) {
  if (node.attribute("value") != nullptr || node.attribute("sparse_value") != nullptr) return;
  const Tensor* tensor = node.literal();
  if (tensor == nullptr) throw NearMiss("each call sets its value: run inline-functions first");
  node.edit().attributes.clear();
  node.edit().set_tensor("value", *tensor);
}

/// Whether the axes after `axis` all have size 1, so that it is the same to work on it alone or on them too.
bool is_last_long_axis(const Conversion& node, std::int64_t axis) {
  if (axis == -1) return true;
  const Shape& shape = node.input_type(0).shape;
  return shape && std::ranges::all_of(std::span(*shape).subspan(axis_in(axis, shape->size()) + 1),
                                      [](const Dim& size) { return size.is(1); });
}

/// Before opset 13, Softmax and its kin work on all axes from `axis` on, as one.
void softmax_on_one_axis(Conversion& node) {
  const std::int64_t axis = node.integer("axis", 1);
  if (is_last_long_axis(node, axis)) {
    if (node.attribute("axis") == nullptr) node.edit().set_integer("axis", axis);
    return;
  }
  const Name x = node.inputs()[0];
  const Name shape = node.add("Shape", {x}).output();
  node.edit().set_integer("axis", 1).inputs = {node.add("Flatten", {x}).set_integer("axis", axis).output()};
  NodeDraft& reshape = node.follow_with("Reshape", {shape});
  if (node.target() >= 14) reshape.set_integer("allowzero", 1);
}

void softmax_on_last_axes(Conversion& node) {
  const std::int64_t axis = node.integer("axis", -1);
  if (is_last_long_axis(node, axis)) {
    if (node.attribute("axis") == nullptr) node.edit().set_integer("axis", axis);
    return;
  }
  Integers perm(node.rank(0));
  std::ranges::generate(perm, [next = std::int64_t{0}] mutable { return next++; });
  std::swap(perm[axis_in(axis, perm.size())], perm.back());
  const Name swapped = node.add("Transpose", {node.inputs()[0]}).set_integers("perm", perm).output();
  node.edit().set_integer("axis", std::ssize(perm) - 1).inputs = {swapped};
  node.follow_with("Transpose", {}).set_integers("perm", perm);
}

void require_one_scale(Conversion& node) {
  const Shape& scale = node.input_type(1).shape;
  if (!scale || !product(*scale).is(1)) throw NearMiss("a scale for each channel came with opset 13");
  erase(node, "axis");
}

/// `allowzero` matters only to a target with a zero, and so to a tensor with no elements.
void drop_allowzero(Conversion& node) {
  const Shape& shape = node.output_type().shape;
  if (node.integer("allowzero", 0) != 0 && shape &&
      std::ranges::any_of(*shape, [](const Dim& size) { return size.is(0); })) {
    throw NearMiss("its target has a size of zero");
  }
  erase(node, "allowzero");
}

void state_roi_coordinates(Conversion& node) {
  node.edit().set_string("coordinate_transformation_mode", "output_half_pixel");
}

void imply_roi_coordinates(Conversion& node) {
  if (node.text("coordinate_transformation_mode", "half_pixel") == "half_pixel")
    throw NearMiss("half_pixel came with opset 16");
  erase(node, "coordinate_transformation_mode");
}

void state_output_count(Conversion& node) {
  if (!node.has_input(1)) node.edit().set_integer("num_outputs", std::ssize(node.outputs()));
}

/// Before opset 18, a Split without sizes needs equal parts.
void imply_output_count(Conversion& node) {
  if (node.attribute("num_outputs") == nullptr) return;
  erase(node, "num_outputs");
  const Dim size = node.input_type(0).shape
                       ? (*node.input_type(0).shape)[axis_in(node.integer("axis", 0), node.rank(0))]
                       : Dim();
  const std::int64_t count = std::ssize(node.outputs());
  if (exact_div(size, count).is_known()) return;
  if (!size.is_number()) throw NearMiss("its parts may differ in size, and their sizes are not known");
  Integers sizes(node.outputs().size(), ceil_div(size, count).number());
  sizes.back() = size.number() - (sizes.front() * (count - 1));
  if (sizes.back() < 0) throw NearMiss("it splits {} elements into {} parts", size, count);
  if (node.target() >= 13) node.set_input(1, node.add_constant("split", Array::of(sizes)));
  if (node.target() < 13) node.edit().set_integers("split", sizes);
}

void require_optional(Conversion& node) {
  if (!node.has_input(0) || node.input_type(0).kind != TypeKind::optional)
    throw NearMiss("its input is not known to be an optional");
}

void dft_axis_to_input(Conversion& node) {
  node.edit().set_integer("axis", node.integer("axis", 1));
  node.attribute_to_input("axis", 2);
}

void dft_axis_to_attribute(Conversion& node) {
  node.edit().set_integer("axis", -2);
  node.input_to_attribute(2, "axis", one_integer);
}

void drop_bi_from_mode(Conversion& node) {
  if (const std::string_view mode = node.text("mode", ""); mode.starts_with("bi"))
    node.edit().set_string("mode", mode.substr(2));
}

void add_bi_to_mode(Conversion& node) {
  if (node.rank(0) != 4) throw NearMiss("only images are sampled before opset 20");
  const std::string_view mode = node.text("mode", "nearest");
  if (mode != "nearest") node.edit().set_string("mode", fmt::format("bi{}", mode));
}

/// With `ceil_mode`, a window that would start in the padding at the end counts before opset 22, and not
/// after.
void require_windows_on_input(Conversion& node) {
  const Shape& shape = node.input_type(0).shape;
  if (node.integer("ceil_mode", 0) == 0 || !shape || shape->size() < 2) return;
  const auto entry = [&](std::string_view name, std::size_t at, std::int64_t otherwise) {
    const Attribute* list = node.attribute(name);
    return list != nullptr && at < list->integers().size() ? list->integers()[at] : otherwise;
  };
  const std::size_t axes = shape->size() - 2;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const Dim end = (*shape)[axis + 2] + entry("pads", axis, 0);
    const Dim reach = ((Dim(entry("kernel_shape", axis, 1)) - 1) * entry("dilations", axis, 1)) + 1;
    const Dim stride = entry("strides", axis, 1);
    const Dim last_start = ceil_div(end + entry("pads", axes + axis, 0) - reach, stride) * stride;
    if (provably_at_most(end, last_start))
      throw NearMiss("its last window starts past its input, and opset 22 changed whether that counts");
  }
}

std::vector<OpChange> list_changes() {
  std::vector<OpChange> changes;
  const auto add = [&](std::int64_t opset, OpNames ops, Adapter up, Adapter down = nullptr) {
    for (const std::string_view op : ops) changes.push_back({opset, op, up, down});
  };
  const OpNames softmaxes{"Softmax", "LogSoftmax", "Hardmax"};
  const OpNames reductions{"ReduceL1",   "ReduceL2",  "ReduceLogSum", "ReduceLogSumExp", "ReduceMax",
                           "ReduceMean", "ReduceMin", "ReduceProd",   "ReduceSumSquare"};

  add(2, {"Pad", "LpPool", "GlobalLpPool"}, refuse);
  add(4, {"Concat"}, [](Conversion& node) { node.edit().set_integer("axis", node.integer("axis", 1)); });
  add(5, {"Reshape"}, [](Conversion& node) { node.attribute_to_input("shape", 1); });
  add(6, {"Cast", "Tile"}, refuse);
  add(7, {"Add", "Sub", "Mul", "Div", "Pow", "And", "Or", "Xor", "Equal", "Greater", "Less", "Gemm"},
      broadcast_as_numpy);
  add(7, {"BatchNormalization", "Dropout"}, drop_is_test);
  add(7, {"GRU", "LSTM", "RNN"}, [](Conversion& node) { erase(node, "output_sequence"); });
  add(7, {"PRelu"}, require_single_slope);
  add(7, {"Upsample"}, refuse);
  add(8, {"Max", "Min", "Mean", "Sum"}, nullptr, require_equal_shapes);
  add(9, {"BatchNormalization"}, drop_spatial);
  add(9, {"Scan"}, refuse, refuse);
  add(9, {"Upsample"}, [](Conversion& node) { node.attribute_to_input("scales", 1); }, scales_to_attribute);
  add(10, {"Dropout"}, require_unread_mask, require_unread_mask);
  // Experimental ops, which onnxruntime runs only until then.
  add(10, {"ImageScaler"}, expand_image_scaler);
  add(10, {"Affine", "Crop", "DynamicSlice", "ParametricSoftplus", "Scale", "ScaledTanh"}, refuse);
  add(10, {"Slice"}, slice_to_inputs, slice_to_attributes);
  add(10, {"TopK"}, k_to_input, [](Conversion& node) { node.input_to_attribute(1, "k", one_integer); });
  add(10, {"Upsample"}, [](Conversion& node) { node.edit().set_op("Resize"); });
  add(10, {"Resize"}, nullptr, resize_to_upsample);
  add(11, {"Clip"}, bounds_to_inputs, bounds_to_attributes);
  add(11, {"Gemm"}, nullptr, add_zero_addend);
  add(11, {"Pad"}, pads_to_inputs, pads_to_attributes);
  add(11, {"Resize"}, state_resize_coordinates, imply_resize_coordinates);
  add(11, {"Scatter"}, [](Conversion& node) { node.edit().set_op("ScatterElements"); });
  add(11, {"ScatterElements"}, nullptr, [](Conversion& node) { node.edit().set_op("Scatter"); });
  add(11, {"Slice"}, nullptr, slice_axes_from_start);
  add(11, {"ArgMax", "ArgMin", "Compress", "Concat", "Flatten", "ReduceSum", "Split", "Squeeze", "Unsqueeze"},
      nullptr, axes_from_start);
  add(11, reductions, nullptr, axes_from_start);
  add(11, softmaxes, nullptr, axes_from_start);
  add(12, {"Constant"}, nullptr, constant_to_tensor);
  add(12, {"Dropout"}, dropout_ratio_to_input, dropout_inputs_to_attributes);
  add(12, {"GreaterOrEqual", "LessOrEqual"}, nullptr, expand_or_equal);
  add(13, {"QuantizeLinear", "DequantizeLinear"}, nullptr, require_one_scale);
  add(13, {"ReduceSum", "Squeeze", "Unsqueeze"}, axes_to_input, axes_to_attribute);
  add(13, {"Resize"}, drop_empty_resize_inputs, fill_absent_resize_inputs);
  add(
      13, {"Split"}, [](Conversion& node) { node.attribute_to_input("split", 1); },
      [](Conversion& node) { node.input_to_attribute(1, "split", integer_list); });
  add(13, softmaxes, softmax_on_one_axis, softmax_on_last_axes);
  add(14, {"BatchNormalization"}, require_inference, require_inference);
  add(14, {"HardSwish"}, nullptr, expand_hard_swish);
  add(14, {"Reshape"}, nullptr, drop_allowzero);
  add(15, {"CastLike"}, nullptr, expand_cast_like);
  add(15, {"Shape"}, nullptr, expand_partial_shape);
  add(16, {"RoiAlign"}, state_roi_coordinates, imply_roi_coordinates);
  add(17, {"LayerNormalization"}, nullptr, expand_layer_normalization);
  add(18, {"OptionalGetElement", "OptionalHasElement"}, nullptr, require_optional);
  add(18, {"ScatterElements", "ScatterND"}, nullptr,
      [](Conversion& node) { forbid(node, "reduction", {"min", "max"}); });
  add(18, {"Split"}, state_output_count, imply_output_count);
  add(18, reductions, axes_to_input, axes_to_attribute);
  add(19, {"Pad"}, nullptr, [](Conversion& node) { forbid(node, "mode", {"wrap"}); });
  add(19, {"Resize"}, nullptr,
      [](Conversion& node) { forbid(node, "coordinate_transformation_mode", {"half_pixel_symmetric"}); });
  add(20, {"DFT"}, dft_axis_to_input, dft_axis_to_attribute);
  add(20, {"Gelu"}, nullptr, expand_gelu);
  add(20, {"GridSample"}, drop_bi_from_mode, add_bi_to_mode);
  add(21, {"GroupNormalization"}, refuse, refuse);
  add(22, {"AveragePool", "LpPool", "MaxPool"}, require_windows_on_input, require_windows_on_input);
  return changes;
}

}  // namespace

std::span<const OpChange> op_changes() {
  static const std::vector<OpChange> changes = list_changes();
  return changes;
}

bool restates_old_behaviour(const Attribute& attribute) {
  static const std::map<std::string_view, std::int64_t> integers{
      {"antialias", 0},  {"batch_dims", 0},        {"block_size", 0},   {"ceil_mode", 0},
      {"dilations", 1},  {"largest", 1},           {"layout", 0},       {"output_dtype", 0},
      {"precision", 0},  {"select_last_index", 0}, {"sorted", 1},       {"start", 0},
      {"stash_type", 1}, {"storage_order", 0},     {"training_mode", 0}};
  static const std::map<std::string_view, std::string_view> strings{
      {"keep_aspect_ratio_policy", "stretch"}, {"mode", "DCR"}, {"reduction", "none"}};
  const std::string_view name = attribute.name.text();
  // The first is a hint, and the others are about dtypes that came with them.
  if (name == "consumed_inputs" || name == "saturate" || name == "round_mode") return true;
  if (!attribute.reference.empty()) return false;
  if (integers.contains(name))
    return std::ranges::all_of(attribute.integers(),
                               [&](std::int64_t value) { return value == integers.at(name); });
  return strings.contains(name) && std::ranges::contains(attribute.strings(), strings.at(name));
}

}  // namespace graphlens::onnx::passes
