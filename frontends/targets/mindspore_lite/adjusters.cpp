// The adjusters that need only a few lines each.

#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

/// For ops that have no schema to say so.
void require_ports(const Op& op, std::size_t least, std::size_t most) {
  require_inputs(op, least, most);
  if (op.node().outputs.size() != 1) throw NearMiss("it has {} outputs", op.node().outputs.size());
}

DType float_dtype_of(const Op& op) {
  const Declaration* stated = op.rewriter().index()[op.output()].declaration;
  const DType dtype = op.input_type(0).dtype != DType::unknown || stated == nullptr ? op.input_type(0).dtype
                                                                                    : stated->type.dtype;
  if (!is_float(dtype)) throw NearMiss("'{}' is not known to be a float", op.input_name(0));
  return dtype;
}

void reduce_from_region(const Op& op) {
  require_ports(op, 1, 1);
  if (op.integer("parallel_num", 1) <= 1) {
    op.rewriter().bypass(op.id(), op.input(0));
    return;
  }
  NodeDraft& sum = add_in(own_domain, op, "AllReduce", {op.input_name(0)});
  end_with(op, sum.set_string("op", "sum").set_string("group", "hccl_world_group").set_integer("fusion", 0));
}

void parallel_linear(const Op& op) {
  require_ports(op, 2, 3);
  std::vector<Name> inputs{op.input_name(0), op.input_name(1)};
  if (op.input(2)) inputs.push_back(op.input_name(2));
  if (op.node().integer("parallel") == 1)
    inputs[0] = add_in(own_domain, op, "AllGather", {inputs[0]}).output();
  end_with(op, add_in(own_domain, op, "MatMulFusion", std::move(inputs)).set_integer("transpose_b", 1));
}

void scaled_masked_softmax(const Op& op) {
  require_ports(op, 2, 2);
  require_opset(op, 9);
  const DType dtype = float_dtype_of(op);
  const Name scale = op.add_scalar("scale", dtype, op.real("scale", 1));
  const Name scaled = op.add("Mul", {op.input_name(0), scale}).output();
  const Name mask = op.input_type(1).dtype == DType::boolean
                        ? op.input_name(1)
                        : add_cast(op, op.input_name(1), DType::boolean).output();
  const Name masked = op.add("Where", {mask, op.add_scalar("masked", dtype, -10000), scaled}).output();
  end_with(op, op.add("Softmax", {masked}).set_integer("axis", -1));
}

Name interleaved_pads(const Op& op) {
  if (op.input(1) && op.constant(1) == nullptr) {
    const Name sides = add_reshape(op, op.input_name(1), {2, -1}).output();
    return add_reshape(op, add_transpose(op, sides, {1, 0}).output(), {-1}).output();
  }
  Array pads = narrowed(op.input(1) ? op.read(1, "pads") : Array::of(op.integers("pads")), DType::int32);
  const Integers dims{2, static_cast<std::int64_t>(pads.size() / 2)};
  pads.reshape(dims);
  pads = pads.transposed(Integers{1, 0});
  pads.reshape(dims);  // The converter declares it so, though it holds pairs.
  return op.add_constant("pads", pads);
}

void pad(const Op& op) {
  if (!is_onnx(op.node(), {"Pad"})) return;
  require_opset(op, 2);
  if (op.input(3)) throw NearMiss("it names its axes");
  const float value = op.real("value", 0);
  const Name fill = value == 0 ? op.input_name(2) : op.add_scalar("value", float_dtype_of(op), value);
  become(op, "PadFusion", {op.input_name(0), interleaved_pads(op), fill}, {"pads", "value"});
}

void non_zero(const Op& op) {
  if (!is_onnx(op.node(), {"NonZero"})) return;
  NodeDraft& rows = add_in(own_domain, op, "Where", {op.input_name(0)}).set_integer("is_nonzero", 1);
  if (op.node().domain.empty()) rows.set_integer("dtype", code_of(DType::int64));
  NodeDraft& columns = add_transpose(op, rows.output(), {1, 0});
  end_with(op, columns);
  rows.name = op.node().name;
  columns.name = op.rewriter().fresh_name(fmt::format("{}_post", stem_of(op)));
}

/// From (y, x) pairs of channels to all x, then all y.
Name regrouped_offsets(const Op& op) {
  const Name offsets = op.input_name(1);
  const Name shape = add_in(twin_domain, op, "Shape", {offsets}).output();
  const Name batch = add_gather(op, shape, add_list(op, "batch_axis", {0}), 0).output();
  const Name plane = add_gather(op, shape, add_list(op, "plane_axes", {2, 3}), 0).output();
  const Name paired = add_concat(op, {batch, add_list(op, "pairs", {-1, 2}), plane}, 0).output();
  const Name sides =
      add_transpose(op, add_in(twin_domain, op, "Reshape", {offsets, paired}).output(), {0, 2, 1, 3, 4})
          .output();
  const Name x = add_gather(op, sides, add_list(op, "x_side", {1}), 1).output();
  const Name y = add_gather(op, sides, add_list(op, "y_side", {0}), 1).output();
  return add_in(twin_domain, op, "Reshape", {add_concat(op, {x, y}, 1).output(), shape}).output();
}

void deform_conv(const Op& op) {
  require_ports(op, 4, 5);
  require_opset(op, 5);
  const Name offsets = add_concat(op, {regrouped_offsets(op), op.input_name(2)}, 1).output();
  become(op, "DeformableConv2d", {op.input_name(0), op.input_name(3), offsets, op.input_name(4)});
}

void rot90(const Op& op) {
  require_ports(op, 2, 2);
  const auto axes = op.integers("axis");
  if (axes.empty()) throw NearMiss("it has no attribute 'axis'");
  Integers perm = op.read(1, "permutation").integers();
  for (std::int64_t& axis : perm) axis = static_cast<std::int64_t>(axis_in(axis, perm.size()));
  const Name reversed =
      add_in(own_domain, op, "ReverseV2", {op.input_name(0)}).set_integers("axis", axes).output();
  end_with(op, add_transpose(op, reversed, perm));
}

void random_uniform_like(const Op& op) {
  const Node& node = op.node();
  if (!is_onnx(node, {"RandomUniformLike"})) return;
  require_opset(op, 7);
  const DType dtype = op.output_type().dtype;
  if (dtype == DType::unknown) throw NearMiss("the dtype of its result is not known");
  NodeDraft* last =
      &add_in(own_domain, op, "UniformReal", {add_in(twin_domain, op, "Shape", {op.input_name(0)}).output()});
  if (const Attribute* seed = node.attribute("seed")) last->set(*seed);
  if (node.attribute("high") != nullptr || node.attribute("low") != nullptr) {
    const float low = real_of(node, "low", 0);
    last = &op.add("Mul",
                   {last->output(), op.add_scalar("range", DType::float32, real_of(node, "high", 1) - low)});
    last = &op.add("Add", {last->output(), op.add_scalar("low", DType::float32, low)});
  }
  end_with(op, dtype == DType::float32 ? *last : add_cast(op, last->output(), dtype));
}

}  // namespace

void adjust_megatron(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"MakeViewlessTensor"}, [&](const Op& op) {
    require_ports(op, 1, op.node().inputs.size());
    rewriter.bypass(op.id(), op.input(0));
  });
  for_each_named(rewriter, {"_ReduceFromModelParallelRegion"}, reduce_from_region);
  for_each_named(rewriter, {"LinearWithGradAccumulationAndAsyncCommunication"}, parallel_linear);
  for_each_named(rewriter, {"ScaledMaskedSoftmax"}, scaled_masked_softmax);
}

void adjust_pad(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"Pad"}, pad);
}

void adjust_concat(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"Concat"}, [&](const Op& op) {
    if (is_onnx(op.node(), {"Concat"}) && op.node().inputs.size() == 1 && op.input(0))
      rewriter.bypass(op.id(), op.input(0));
  });
}

void adjust_nonzero(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"NonZero"}, non_zero);
}

void adjust_deform_conv(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"MMCVModulatedDeformConv2d"}, deform_conv);
}

void adjust_custom_op(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_named(rewriter, {"rot90"}, rot90);
  for_each_named(rewriter, {"RandomUniformLike"}, random_uniform_like);
}

}  // namespace graphlens::onnx::lite
