#include "frontends/onnx/passes/opsets/changes.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "frontends/onnx/passes/expansions/expansions.h"
#include "frontends/onnx/passes/opsets/resize.h"
#include "frontends/onnx/passes/support/reshape_target.h"

namespace graphlens::onnx::passes {
namespace {

constexpr AttributeType one_integer{AttributeKind::integer};
constexpr AttributeType one_real{AttributeKind::real};
constexpr AttributeType integer_list{AttributeKind::integer, true};

void refuse(const Op& /*node*/) {
  throw NearMiss("the op was redefined on the way, and there is no adapter for that");
}

/// For a string attribute that has gained values. `values` are the old ones, the default first.
void allow_only(const Op& node, std::string_view attribute, OpNames values) {
  if (const std::string_view value = node.text(attribute, *values.begin());
      !std::ranges::contains(values, value))
    throw NearMiss("that opset has no {}=\"{}\"", attribute, value);
}

/// For an attribute whose default has changed.
void state_default(const Op& node, std::string_view attribute, float value) {
  node.edit().set_real(attribute, node.real(attribute, value));
}

/// For a new attribute that older versions fix at `old`.
void require_real(const Op& node, std::string_view attribute, float by_default, float old) {
  if (node.real(attribute, by_default) != old) throw NearMiss("there its '{}' is always {}", attribute, old);
  node.edit().erase(attribute);
}

void axes_to_input(const Op& node) { attribute_to_input(node, "axes", 1); }

void axes_to_attribute(const Op& node) {
  input_to_attribute(node, 1, "axes", integer_list);
  if (node.attribute("axes") == nullptr && node.integer("noop_with_empty_axes", 0) != 0)
    throw NearMiss("it reduces no axis");
  node.edit().erase("noop_with_empty_axes");
}

/// Before opset 7, the second operand lines up with the first from `axis` on.
void broadcast_as_numpy(const Op& node) {
  if (node.integer("broadcast", 0) != 0 && node.attribute("axis") != nullptr) {
    const std::size_t end = axis_in(node.integer("axis", 0), rank_of(node, 0)) + rank_of(node, 1);
    Integers axes;
    for (std::size_t axis = end; axis < rank_of(node, 0); ++axis)
      axes.push_back(static_cast<std::int64_t>(rank_of(node, 1) + axis - end));
    if (!axes.empty()) {
      NodeDraft& padded = node.add("Unsqueeze", {node.input_name(1)});
      if (node.opset() < 13) padded.set_integers("axes", axes);
      if (node.opset() >= 13) padded.inputs.push_back(node.add_constant("axes", Array::of(axes)));
      set_input(node, 1, padded.output());
    }
  }
  node.edit().erase("axis");
  node.edit().erase("broadcast");
}

void drop_is_test(const Op& node) {
  if (node.integer("is_test", 0) == 0) throw NearMiss("it runs in training mode");
  node.edit().erase("is_test");
}

void require_single_slope(const Op& node) {
  const Shape& slope = node.input_type(1).shape;
  if (!slope || !product(*slope).is(1))
    throw NearMiss("before opset 7, it is not said which axis its slopes are for");
}

void require_equal_shapes(const Op& node) {
  for (std::size_t slot = 1; slot < node.inputs().size(); ++slot) {
    if (!provably_same(node.input_type(0).shape, node.input_type(slot).shape))
      throw NearMiss("it broadcasts only from opset 8");
  }
}

void drop_spatial(const Op& node) {
  if (node.integer("spatial", 1) == 0) throw NearMiss("spatial=0 went with opset 9");
  node.edit().erase("spatial");
}

void require_inference(const Op& node) {
  if (std::ranges::any_of(node.outputs().subspan(1), [](Name name) { return !name.empty(); }))
    throw NearMiss("it runs in training mode");
  if (node.outputs().size() > 1) node.edit().outputs.resize(1);
}

void require_unread_mask(const Op& node) {
  if (node.has_other_results()) throw NearMiss("its mask is read, which changed in opsets 10 and 12");
  if (node.outputs().size() > 1) node.edit().outputs.resize(1);
}

void dropout_ratio_to_input(const Op& node) {
  require_unread_mask(node);
  attribute_to_input(node, "ratio", 1);
}

void dropout_inputs_to_attributes(const Op& node) {
  require_unread_mask(node);
  if (node.has_input(2) && !value_of(node, 2).is_all(0)) throw NearMiss("it runs in training mode");
  if (node.inputs().size() > 2) node.edit().inputs.resize(2);
  input_to_attribute(node, 1, "ratio", one_real);
  node.edit().erase("seed");
}

void slice_to_inputs(const Op& node) {
  attribute_to_input(node, "starts", 1);
  attribute_to_input(node, "ends", 2);
  attribute_to_input(node, "axes", 3);
}

void slice_to_attributes(const Op& node) {
  if (node.has_input(4) && !value_of(node, 4).is_all(1)) throw NearMiss("steps came with opset 10");
  if (node.inputs().size() > 4) node.edit().inputs.resize(4);
  input_to_attribute(node, 3, "axes", integer_list);
  input_to_attribute(node, 2, "ends", integer_list);
  input_to_attribute(node, 1, "starts", integer_list);
}

void slice_axes_from_start(const Op& node) {
  if (!node.has_input(3)) return;
  Integers axes = value_of(node, 3).integers();
  if (std::ranges::all_of(axes, [](std::int64_t axis) { return axis >= 0; })) return;
  Array counted = value_of(node, 3);
  for (std::size_t at = 0; at < axes.size(); ++at)
    counted.set_integer(at, static_cast<std::int64_t>(axis_in(axes[at], rank_of(node, 0))));
  set_input(node, 3, node.add_constant("axes", counted));
}

/// Negative axes came with opset 11, and older shape inference takes a list of axes to be sorted.
void axes_from_start(const Op& node) {
  const std::string_view name = node.attribute("axis") != nullptr ? "axis" : "axes";
  Integers axes = node.integers(name);
  if (axes.empty()) return;
  const std::size_t added = node.is({"Unsqueeze", "OneHot"}) ? axes.size() : 0;
  for (std::int64_t& axis : axes) axis += axis < 0 ? static_cast<std::int64_t>(rank_of(node, 0) + added) : 0;
  std::ranges::sort(axes);
  name == "axes" ? node.edit().set_integers(name, axes) : node.edit().set_integer(name, axes.front());
}

void require_scan_axes_from_start(const Op& node) {
  for (const std::string_view name : {"scan_input_axes", "scan_output_axes"}) {
    if (std::ranges::any_of(node.integers(name), [](std::int64_t axis) { return axis < 0; }))
      throw NearMiss("negative {} came with opset 11", name);
  }
}

void require_branches_of_one_shape(const Op& node) {
  Rewriter& rewriter = node.rewriter();
  const Index& index = rewriter.index();
  const auto branches = index.subgraphs(node.id());
  const auto have_one_shape = [&](ValueId a, ValueId b) {
    return provably_same(rewriter.type(a).shape, rewriter.type(b).shape);
  };
  if (!std::ranges::equal(index[branches.front()].outputs, index[branches.back()].outputs, have_one_shape))
    throw NearMiss("its branches may give different shapes, which came with opset 11");
}

void k_to_input(const Op& node) {
  set_input(node, 1, node.add_constant("k", Array::of(Integers{node.integer("k", 0)})));
  node.edit().erase("k");
}

/// An absent bound is the largest float32 before opset 11, and the largest number of the dtype from then on.
void bounds_to_inputs(const Op& node) {
  if (const DType dtype = node.input_type(0).dtype; dtype == DType::float16 || dtype == DType::float64) {
    state_default(node, "min", std::numeric_limits<float>::lowest());
    state_default(node, "max", std::numeric_limits<float>::max());
  }
  attribute_to_input(node, "min", 1, true);
  attribute_to_input(node, "max", 2, true);
}

void bounds_to_attributes(const Op& node) {
  if (node.has_input(1) && node.has_input(2) && value_of(node, 1).real(0) > value_of(node, 2).real(0))
    throw NearMiss("its min is above its max, which runtimes refuse before opset 11");
  const DType dtype = node.input_type(0).dtype;
  if (dtype == DType::float64 && !(node.has_input(1) && node.has_input(2)))
    throw NearMiss("there an absent bound is the largest float32");
  if (dtype == DType::float16) node.edit().set_real("min", -65504).set_real("max", 65504);
  input_to_attribute(node, 2, "max", one_real);
  input_to_attribute(node, 1, "min", one_real);
}

void pads_to_inputs(const Op& node) {
  attribute_to_input(node, "pads", 1);
  attribute_to_input(node, "value", 2, true);
}

void pads_to_attributes(const Op& node) {
  input_to_attribute(node, 2, "value", one_real);
  input_to_attribute(node, 1, "pads", integer_list);
}

void add_zero_addend(const Op& node) {
  if (!node.has_input(2)) set_input(node, 2, node.add_constant("addend", Array(dtype_of(node, 0), {1})));
}

/// Whether the axes after `axis` all have size 1, so that it is the same to work on it alone or on them too.
bool is_last_long_axis(const Op& node, std::int64_t axis) {
  if (axis == -1) return true;
  const Shape& shape = node.input_type(0).shape;
  return shape && std::ranges::all_of(std::span(*shape).subspan(axis_in(axis, shape->size()) + 1),
                                      [](const Dim& size) { return size.is(1); });
}

/// Before opset 13, Softmax and its kin work on all axes from `axis` on, as one.
void softmax_on_one_axis(const Op& node) {
  const std::int64_t axis = node.integer("axis", 1);
  if (is_last_long_axis(node, axis)) {
    if (node.attribute("axis") == nullptr) node.edit().set_integer("axis", axis);
    return;
  }
  const Name x = node.input_name(0);
  const auto target = node.opset() < 14 ? constant_target(node, std::nullopt) : std::nullopt;
  const Name shape =
      target ? node.add_constant("shape", Array::of(*target)) : node.add("Shape", {x}).output();
  node.edit().set_integer("axis", 1).inputs = {node.add("Flatten", {x}).set_integer("axis", axis).output()};
  NodeDraft& reshape = follow_with(node, "Reshape", {shape});
  if (!target) reshape.set_integer("allowzero", 1);
}

void softmax_on_last_axes(const Op& node) {
  const std::int64_t axis = node.integer("axis", -1);
  if (is_last_long_axis(node, axis)) {
    if (node.attribute("axis") == nullptr) node.edit().set_integer("axis", axis);
    return;
  }
  Integers perm(rank_of(node, 0));
  std::ranges::iota(perm, 0);
  std::swap(perm[axis_in(axis, perm.size())], perm.back());
  const Name swapped = node.add("Transpose", {node.input_name(0)}).set_integers("perm", perm).output();
  node.edit().set_integer("axis", std::ssize(perm) - 1).inputs = {swapped};
  follow_with(node, "Transpose", {}).set_integers("perm", perm);
}

void require_one_scale(const Op& node) {
  const Shape& scale = node.input_type(1).shape;
  if (!scale || !product(*scale).is(1)) throw NearMiss("a scale for each channel came with opset 13");
  node.edit().erase("axis");
}

void state_roi_coordinates(const Op& node) {
  node.edit().set_string("coordinate_transformation_mode", "output_half_pixel");
}

void imply_roi_coordinates(const Op& node) {
  if (node.text("coordinate_transformation_mode", "half_pixel") == "half_pixel")
    throw NearMiss("half_pixel came with opset 16");
  node.edit().erase("coordinate_transformation_mode");
}

void state_output_count(const Op& node) {
  if (!node.has_input(1)) node.edit().set_integer("num_outputs", std::ssize(node.outputs()));
}

/// Before opset 18, a Split without sizes needs equal parts.
void imply_output_count(const Op& node) {
  if (node.attribute("num_outputs") == nullptr) return;
  node.edit().erase("num_outputs");
  const Dim size = node.input_type(0).shape
                       ? (*node.input_type(0).shape)[axis_in(node.integer("axis", 0), rank_of(node, 0))]
                       : Dim();
  const std::int64_t count = std::ssize(node.outputs());
  if (exact_div(size, count).is_known()) return;
  if (!size.is_number()) throw NearMiss("its parts may differ in size, and their sizes are not known");
  Integers sizes(node.outputs().size(), ceil_div(size, count).number());
  sizes.back() = size.number() - (sizes.front() * (count - 1));
  if (sizes.back() < 0) throw NearMiss("it splits {} elements into {} parts", size, count);
  if (node.opset() >= 13) set_input(node, 1, node.add_constant("split", Array::of(sizes)));
  if (node.opset() < 13) node.edit().set_integers("split", sizes);
}

void require_optional(const Op& node) {
  if (!node.has_input(0) || node.input_type(0).kind != TypeKind::optional)
    throw NearMiss("its input is not known to be an optional");
}

void dft_axis_to_input(const Op& node) {
  node.edit().set_integer("axis", node.integer("axis", 1));
  attribute_to_input(node, "axis", 2);
}

void dft_axis_to_attribute(const Op& node) {
  node.edit().set_integer("axis", -2);
  input_to_attribute(node, 2, "axis", one_integer);
}

void drop_bi_from_mode(const Op& node) {
  if (const std::string_view mode = node.text("mode", ""); mode.starts_with("bi"))
    node.edit().set_string("mode", mode.substr(2));
}

void add_bi_to_mode(const Op& node) {
  if (rank_of(node, 0) != 4) throw NearMiss("only images are sampled before opset 20");
  const std::string_view mode = node.text("mode", "nearest");
  if (mode != "nearest") node.edit().set_string("mode", fmt::format("bi{}", mode));
}

/// With `ceil_mode`, a window that would start in the padding at the end counts before opset 22, and not
/// after.
void require_windows_on_input(const Op& node) {
  if (node.integer("ceil_mode", 0) == 0) return;
  const auto entry = [&](std::string_view name, std::size_t at, std::int64_t otherwise) {
    const Integers list = node.integers(name);
    return Dim(at < list.size() ? list[at] : otherwise);
  };
  const Shape& shape = node.input_type(0).shape;
  const std::size_t axes = node.integers("kernel_shape").size();
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const Dim end =
        (shape && shape->size() == axes + 2 ? (*shape)[axis + 2] : Dim()) + entry("pads", axis, 0);
    const Dim reach = ((entry("kernel_shape", axis, 1) - 1) * entry("dilations", axis, 1)) + 1;
    const Dim stride = entry("strides", axis, 1);
    const Dim padding = entry("pads", axes + axis, 0);
    if (provably_at_most(stride + padding, reach) ||
        provably_less(ceil_div(end + padding - reach, stride) * stride, end))
      continue;
    throw NearMiss("its last window may start past its input, and opset 22 changed whether that counts");
  }
}

/// From opset 24 a mask with too few keys is padded. Before, it is an error, or broadcast if it has one.
void require_whole_mask(const Op& node) {
  const auto size = [&](std::size_t slot, std::size_t from_end) {
    const Shape& shape = node.input_type(slot).shape;
    return shape && shape->size() >= from_end ? (*shape)[shape->size() - from_end] : Dim();
  };
  const Dim keys = size(1, 2) + (node.has_input(4) ? size(4, 2) : 0);
  if (node.has_input(3) &&
      (node.opset() < 24 ? !provably_equal(size(3, 1), keys) : conflict(size(3, 1), keys)))
    throw NearMiss("its mask may have fewer keys than it has, and opset 24 changed what that means");
}

void require_integer_floor_mod(const Op& node) {
  if (node.integer("fmod", 0) == 0 && is_float(dtype_of(node, 0)))
    throw NearMiss("fmod=0 takes floats only from opset 28");
}

void require_fixed_epsilon(const Op& node) {
  require_real(node, "epsilon", 1e-9F, 1e-9F);
  if (node.attribute("axes") != nullptr && node.integers("axes").empty()) throw NearMiss("it lists no axes");
}

void state_hamming_coefficients(const Op& node) {
  node.edit().set_real("alpha", 25.0F / 46).set_real("beta", 21.0F / 46);
}

void imply_hamming_coefficients(const Op& node) {
  require_real(node, "alpha", 0.54F, 25.0F / 46);
  require_real(node, "beta", 0.46F, 21.0F / 46);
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
  add(4, {"Concat"}, [](const Op& node) { node.edit().set_integer("axis", node.integer("axis", 1)); });
  add(5, {"Reshape"}, [](const Op& node) { attribute_to_input(node, "shape", 1); });
  add(6, {"Cast", "Tile"}, refuse);
  add(6, {"Selu"}, [](const Op& node) {
    state_default(node, "alpha", 1.6732F);
    state_default(node, "gamma", 1.0507F);
  });
  add(7, {"Add", "Sub", "Mul", "Div", "Pow", "And", "Or", "Xor", "Equal", "Greater", "Less", "Gemm"},
      broadcast_as_numpy);
  add(7, {"BatchNormalization", "Dropout"}, drop_is_test);
  add(7, {"GRU", "LSTM", "RNN"}, [](const Op& node) { node.edit().erase("output_sequence"); });
  add(7, {"PRelu"}, require_single_slope);
  add(7, {"Upsample"}, refuse);
  add(8, {"Max", "Min", "Mean", "Sum"}, nullptr, require_equal_shapes);
  add(9, {"BatchNormalization"}, drop_spatial);
  add(9, {"MeanVarianceNormalization", "Scan"}, refuse, refuse);
  add(9, {"Upsample"}, [](const Op& node) { attribute_to_input(node, "scales", 1); }, scales_to_attribute);
  add(10, {"Dropout"}, require_unread_mask, require_unread_mask);
  // Experimental ops, which onnxruntime runs only until then.
  add(10, {"ImageScaler"}, expand_image_scaler);
  add(10, {"Affine", "Crop", "DynamicSlice", "ParametricSoftplus", "Scale", "ScaledTanh"}, refuse);
  add(10, {"Slice"}, slice_to_inputs, slice_to_attributes);
  add(10, {"TopK"}, k_to_input, [](const Op& node) { input_to_attribute(node, 1, "k", one_integer); });
  add(10, {"Upsample"}, [](const Op& node) { node.edit().set_op("Resize"); });
  add(10, {"Resize"}, nullptr, resize_to_upsample);
  add(11, {"Clip"}, bounds_to_inputs, bounds_to_attributes);
  add(11, {"Gemm"}, nullptr, add_zero_addend);
  add(11, {"If"}, nullptr, require_branches_of_one_shape);
  add(11, {"OneHot"}, nullptr, [](const Op& node) {
    if (node.integer("axis", -1) < -1) axes_from_start(node);
  });
  add(11, {"Pad"}, pads_to_inputs, pads_to_attributes);
  add(11, {"Resize"}, state_resize_coordinates, imply_resize_coordinates);
  add(11, {"Scan"}, nullptr, require_scan_axes_from_start);
  add(11, {"Scatter"}, [](const Op& node) { node.edit().set_op("ScatterElements"); });
  add(11, {"ScatterElements"}, nullptr, [](const Op& node) { node.edit().set_op("Scatter"); });
  add(11, {"Slice"}, nullptr, slice_axes_from_start);
  add(11, {"ArgMax", "ArgMin", "Compress", "Concat", "Flatten", "ReduceSum", "Split", "Squeeze", "Unsqueeze"},
      nullptr, axes_from_start);
  add(11, reductions, nullptr, axes_from_start);
  add(11, softmaxes, nullptr, axes_from_start);
  add(12, {"Constant"}, nullptr, constant_to_tensor);
  add(12, {"Dropout"}, dropout_ratio_to_input, dropout_inputs_to_attributes);
  add(13, {"QuantizeLinear", "DequantizeLinear"}, nullptr, require_one_scale);
  add(13, {"ReduceSum", "Squeeze", "Unsqueeze"}, axes_to_input, axes_to_attribute);
  add(13, {"Resize"}, drop_empty_resize_inputs, fill_absent_resize_inputs);
  add(
      13, {"Split"}, [](const Op& node) { attribute_to_input(node, "split", 1); },
      [](const Op& node) { input_to_attribute(node, 1, "split", integer_list); });
  add(13, softmaxes, softmax_on_one_axis, softmax_on_last_axes);
  add(14, {"BatchNormalization"}, require_inference, require_inference);
  add(15, {"Shape"}, nullptr, expand_partial_shape);
  add(16, {"RoiAlign"}, state_roi_coordinates, imply_roi_coordinates);
  add(18, {"OptionalGetElement", "OptionalHasElement"}, nullptr, require_optional);
  add(18, {"ScatterElements", "ScatterND"}, nullptr,
      [](const Op& node) { allow_only(node, "reduction", {"none", "add", "mul"}); });
  add(18, {"Split"}, state_output_count, imply_output_count);
  add(18, reductions, axes_to_input, axes_to_attribute);
  add(19, {"Pad"}, nullptr,
      [](const Op& node) { allow_only(node, "mode", {"constant", "reflect", "edge"}); });
  add(19, {"Resize"}, nullptr, [](const Op& node) {
    allow_only(node, "coordinate_transformation_mode",
               {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"});
  });
  add(20, {"DFT"}, dft_axis_to_input, dft_axis_to_attribute);
  add(20, {"GridSample"}, drop_bi_from_mode, add_bi_to_mode);
  add(21, {"GroupNormalization"}, refuse, refuse);
  add(22, {"AveragePool", "LpPool", "MaxPool"}, require_windows_on_input, require_windows_on_input);
  add(24, {"Attention"}, require_whole_mask, require_whole_mask);
  add(28, {"Mod"}, nullptr, require_integer_floor_mod);
  add(29, {"Gemm"}, nullptr, [](const Op& node) {
    if (rank_of(node, 0) != 2) throw NearMiss("it takes only matrices before opset 29");
  });
  add(29, {"HammingWindow"}, state_hamming_coefficients, imply_hamming_coefficients);
  add(29, {"MeanVarianceNormalization"}, nullptr, require_fixed_epsilon);
  add(29, {"ScatterElements", "ScatterND"}, nullptr,
      [](const Op& node) { allow_only(node, "reduction", {"none", "add", "mul", "min", "max"}); });
  return changes;
}

}  // namespace

std::span<const OpChange> op_changes() {
  static const std::vector<OpChange> changes = list_changes();
  return changes;
}

}  // namespace graphlens::onnx::passes
