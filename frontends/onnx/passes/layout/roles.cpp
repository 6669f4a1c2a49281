#include "frontends/onnx/passes/layout/roles.h"

#include <algorithm>

#include "core/ops/kinds.h"
#include "frontends/onnx/passes/layout/twins.h"
#include "frontends/onnx/passes/support/op_kinds.h"
#include "frontends/onnx/passes/support/slices.h"

namespace graphlens::onnx::passes {
namespace {

constexpr std::size_t image_rank = 4;

bool is_image(const Type& type) { return type.shape && type.shape->size() == image_rank; }

std::size_t rank_of_sensitive(const Op& op) {
  if (const Shape& shape = op.input_type(0).shape) return shape->size();
  if (const Integers kernel = op.integers("kernel_shape"); !kernel.empty()) return kernel.size() + 2;
  if (op.is({"Conv", "ConvTranspose"}) && op.input_type(1).shape) return op.input_type(1).shape->size();
  throw NearMiss("the rank of '{}' is not known", op.input_name(0));
}

bool is_single(const Type& type) {
  return type.shape && type.shape->size() <= image_rank &&
         std::ranges::all_of(*type.shape, [](const Dim& size) { return size.is(1); });
}

bool takes_several_images(const Op& op) { return is_elementwise(op) || op.is("Concat"); }

bool can_follow_with(const Op& op, std::size_t slot) {
  if (!op.input(slot) || is_image(op.input_type(slot)) || is_single(op.input_type(slot))) return true;
  const Tensor* constant = op.constant(slot);
  return constant != nullptr && constant->dims.size() < image_rank && Array::can_hold(constant->dtype);
}

/// A constant that is broadcast against images, and must be laid out as they are.
bool is_stored_image(const Op& op, std::size_t slot) {
  const Tensor* constant = op.constant(slot);
  return constant != nullptr && Array::can_hold(constant->dtype) && element_count(constant->dims) != 1;
}

Integers axes_in_nhwc(Integers axes) {
  for (std::int64_t& axis : axes) axis = to_nchw[axis_in(axis, image_rank)];
  return axes;
}

Role role_of_reduction(const Op& op) {
  const auto axes = op.list("axes", 1);
  if (!axes || axes->empty()) return Role::fixed;
  if (op.integer("keepdims", 1) != 0) return Role::follower;
  // What is left has one order in both layouts, unless it has the channels and a spatial axis.
  const Integers moved = axes_in_nhwc(*axes);
  const auto reduces = [&](std::int64_t axis) { return std::ranges::contains(moved, axis); };
  return reduces(3) || (reduces(1) && reduces(2)) ? Role::absorber : Role::fixed;
}

/// An image of one pixel has its elements in one order in both layouts.
bool flattens_one_pixel(const Op& op) {
  const Dims& dims = *op.input_type(0).shape;
  if (!dims[2].is(1) || !dims[3].is(1)) return false;
  if (op.is("Flatten")) return op.integer("axis", 1) == 1;
  const auto target = op.list("shape", 1);
  return target && !target->empty() && !std::ranges::contains(std::span(*target).subspan(1), 0);
}

bool follows(const Op& op) {
  if (op.is("Split")) return op.opset() >= 2;
  if (op.is({"Softmax", "LogSoftmax"})) return op.opset() >= 13;
  if (op.is({"QuantizeLinear", "DequantizeLinear"}))
    return op.integer("block_size", 0) == 0 && !is_image(op.input_type(1));
  if (op.is("Slice")) return slices_of(op).has_value();
  return op.is("Pad") && !op.input(3) && op.list("pads", 1).value_or(Integers()).size() == 2 * image_rank;
}

void set_list(const Op& op, NodeDraft& draft, std::string_view name, const Integers& values) {
  if (op.input(1)) {
    draft.inputs[1] = op.add_constant(name, Array::of(values));
  } else {
    draft.set_integers(name, values);
  }
}

void move_axis(const Op& op, NodeDraft& draft, std::int64_t by_default) {
  draft.set_integer("axis", axes_in_nhwc({op.integer("axis", by_default)}).front());
}

void move_stored_images(const Op& op, NodeDraft& draft) {
  for (std::size_t slot = 0; slot < draft.inputs.size(); ++slot) {
    if (!is_stored_image(op, slot)) continue;
    Array image = op.read(slot, "operand");
    Integers dims = image.dims();
    dims.insert(dims.begin(), image_rank - dims.size(), 1);
    image.reshape(std::move(dims));
    draft.inputs[slot] = op.rewriter().add_constant(op.graph(), fmt::format("{}_nhwc", op.input_name(slot)),
                                                    tensor_of(op.rewriter(), image.transposed(to_nhwc)));
  }
}

void move_pads(const Op& op, NodeDraft& draft) {
  const Integers pads = op.list("pads", 1).value();
  Integers moved = compose(std::span(pads).first(image_rank), to_nhwc);
  moved.append_range(compose(std::span(pads).last(image_rank), to_nhwc));
  set_list(op, draft, "pads", moved);
}

void move_slices(const Op& op, NodeDraft& draft) {
  std::vector<AxisSlice> slices = slices_of(op).value();
  for (AxisSlice& part : slices) part.axis = axes_in_nhwc({part.axis}).front();
  set_slices(op, draft, slices);
}

}  // namespace

bool is_layout_sensitive(const Op& op) {
  constexpr std::string_view names =
      "AveragePool BatchNormalization Conv ConvInteger ConvTranspose DeformConv DepthToSpace "
      "GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample GroupNormalization InstanceNormalization LRN "
      "LpPool MaxPool MaxRoiPool QLinearConv Resize RoiAlign SpaceToDepth Upsample";
  return op && ops::is_among(op.op_name(), names);
}

Role role_of(const Op& op) {
  if (is_layout_sensitive(op)) {
    if (const std::size_t rank = rank_of_sensitive(op); rank != image_rank)
      throw NearMiss("its input has rank {}, and NHWC is for rank 4", rank);
    // Before opset 14, it is the number of outputs that selects training mode.
    if (op.is("BatchNormalization") &&
        (op.integer("training_mode", 0) != 0 || (op.opset() < 14 && op.node().outputs.size() > 1)))
      throw NearMiss("it runs in training mode");
    if (op.has_other_results()) throw NearMiss("it has other results than its image");
    return Role::sensitive;
  }
  if (takes_several_images(op)) {
    for (std::size_t slot = 0; slot < op.node().inputs.size(); ++slot) {
      if (!can_follow_with(op, slot)) return Role::fixed;
    }
    return is_image(op.output_type()) ? Role::follower : Role::fixed;
  }
  if (!is_image(op.input_type(0))) return Role::fixed;
  if (is_reduction(op.node().op.text())) return role_of_reduction(op);
  if (op.is({"Flatten", "Reshape"})) return flattens_one_pixel(op) ? Role::absorber : Role::fixed;
  return follows(op) ? Role::follower : Role::fixed;
}

bool is_image_input(const Op& op, std::size_t slot) {
  if (!takes_several_images(op)) return slot == 0;
  return is_image(op.input_type(slot)) && !is_single(op.input_type(slot)) && !is_stored_image(op, slot);
}

void adapt_to_nhwc(const Op& op, NodeDraft& draft) {
  if (takes_several_images(op)) move_stored_images(op, draft);
  if (is_layout_sensitive(op)) {
    call_nhwc_twin(op, draft);
  } else if (is_reduction(op.node().op.text())) {
    set_list(op, draft, "axes", axes_in_nhwc(op.list("axes", 1).value()));
  } else if (op.is("Concat") || (op.is({"QuantizeLinear", "DequantizeLinear"}) && op.opset() >= 13 &&
                                 !is_single(op.input_type(1)))) {
    move_axis(op, draft, 1);
  } else if (op.is({"Split", "Softmax", "LogSoftmax"})) {
    move_axis(op, draft, op.is("Split") ? 0 : -1);
  } else if (op.is("Pad")) {
    move_pads(op, draft);
  } else if (op.is("Slice")) {
    move_slices(op, draft);
  }
}

}  // namespace graphlens::onnx::passes
