// The adjusters that need only a few lines each.

#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/passes.h"
#include "frontends/targets/mindspore_lite/site.h"

namespace graphlens::onnx::lite {
namespace {

/// For ops that have no schema to say so.
void require_ports(const Site& site, std::size_t least, std::size_t most) {
  site.require_inputs(least, most);
  if (site.node().outputs.size() != 1) throw NearMiss("it has {} outputs", site.node().outputs.size());
}

DType float_dtype_of(const Site& site) {
  const Declaration* stated = site.rewriter().index()[site.output()].declaration;
  const DType dtype =
      site.type(0).dtype != DType::unknown || stated == nullptr ? site.type(0).dtype : stated->type.dtype;
  if (!is_float(dtype)) throw NearMiss("'{}' is not known to be a float", site.name(0));
  return dtype;
}

void reduce_from_region(const Site& site) {
  require_ports(site, 1, 1);
  if (site.node().integer("parallel_num").value_or(1) <= 1) {
    site.rewriter().bypass(site.id(), site.input(0));
    return;
  }
  NodeDraft& sum = site.add("AllReduce", {site.name(0)}, own_domain);
  site.end_with(sum.set_string("op", "sum").set_string("group", "hccl_world_group").set_integer("fusion", 0));
}

void parallel_linear(const Site& site) {
  require_ports(site, 2, 3);
  std::vector<Name> inputs{site.name(0), site.name(1)};
  if (site.input(2)) inputs.push_back(site.name(2));
  if (site.node().integer("parallel") == 1)
    inputs[0] = site.add("AllGather", {inputs[0]}, own_domain).output();
  site.end_with(site.add("MatMulFusion", std::move(inputs), own_domain).set_integer("transpose_b", 1));
}

void scaled_masked_softmax(const Site& site) {
  require_ports(site, 2, 2);
  site.require_opset(9);
  const DType dtype = float_dtype_of(site);
  const Name scale = site.add_scalar("scale", dtype, real_of(site.node(), "scale", 1));
  const Name scaled = site.add("Mul", {site.name(0), scale}).output();
  const Name mask =
      site.type(1).dtype == DType::boolean ? site.name(1) : site.cast(site.name(1), DType::boolean).output();
  const Name masked = site.add("Where", {mask, site.add_scalar("masked", dtype, -10000), scaled}).output();
  site.end_with(site.add("Softmax", {masked}).set_integer("axis", -1));
}

Name interleaved_pads(const Site& site) {
  if (site.input(1) && site.constant(1) == nullptr) {
    const Name sides = site.reshape(site.name(1), {2, -1}).output();
    return site.reshape(site.transpose(sides, {1, 0}).output(), {-1}).output();
  }
  Array pads = narrowed(site.input(1) ? site.read(1, "pads") : Array::of(integers_of(site.node(), "pads")),
                        DType::int32);
  const Integers dims{2, static_cast<std::int64_t>(pads.size() / 2)};
  pads.reshape(dims);
  pads = pads.transposed(Integers{1, 0});
  pads.reshape(dims);  // The converter declares it so, though it holds pairs.
  return site.add_constant("pads", pads);
}

void pad(const Site& site) {
  if (!is_onnx(site.node(), {"Pad"})) return;
  site.require_opset(2);
  if (site.input(3)) throw NearMiss("it names its axes");
  const float value = real_of(site.node(), "value", 0);
  const Name fill = value == 0 ? site.name(2) : site.add_scalar("value", float_dtype_of(site), value);
  site.become("PadFusion", {site.name(0), interleaved_pads(site), fill}, {"pads", "value"});
}

void non_zero(const Site& site) {
  if (!is_onnx(site.node(), {"NonZero"})) return;
  NodeDraft& rows = site.add("Where", {site.name(0)}, own_domain).set_integer("is_nonzero", 1);
  if (site.node().domain.empty()) rows.set_integer("dtype", code_of(DType::int64));
  NodeDraft& columns = site.transpose(rows.output(), {1, 0});
  site.end_with(columns);
  rows.name = site.node().name;
  columns.name = site.rewriter().fresh_name(fmt::format("{}_post", site.stem()));
}

/// From (y, x) pairs of channels to all x, then all y.
Name regrouped_offsets(const Site& site) {
  const Name offsets = site.name(1);
  const Name shape = site.add("Shape", {offsets}, twin_domain).output();
  const Name batch = site.gather(shape, site.add_list("batch_axis", {0}), 0).output();
  const Name plane = site.gather(shape, site.add_list("plane_axes", {2, 3}), 0).output();
  const Name paired = site.concat({batch, site.add_list("pairs", {-1, 2}), plane}, 0).output();
  const Name sides =
      site.transpose(site.add("Reshape", {offsets, paired}, twin_domain).output(), {0, 2, 1, 3, 4}).output();
  const Name x = site.gather(sides, site.add_list("x_side", {1}), 1).output();
  const Name y = site.gather(sides, site.add_list("y_side", {0}), 1).output();
  return site.add("Reshape", {site.concat({x, y}, 1).output(), shape}, twin_domain).output();
}

void deform_conv(const Site& site) {
  require_ports(site, 4, 5);
  site.require_opset(5);
  const Name offsets = site.concat({regrouped_offsets(site), site.name(2)}, 1).output();
  site.become("DeformableConv2d", {site.name(0), site.name(3), offsets, site.name(4)});
}

void rot90(const Site& site) {
  require_ports(site, 2, 2);
  const auto axes = integers_of(site.node(), "axis");
  if (axes.empty()) throw NearMiss("it has no attribute 'axis'");
  Integers perm = site.read(1, "permutation").integers();
  for (std::int64_t& axis : perm) axis = static_cast<std::int64_t>(passes::axis_in(axis, perm.size()));
  const Name reversed = site.add("ReverseV2", {site.name(0)}, own_domain).set_integers("axis", axes).output();
  site.end_with(site.transpose(reversed, perm));
}

void random_uniform_like(const Site& site) {
  const Node& node = site.node();
  if (!is_onnx(node, {"RandomUniformLike"})) return;
  site.require_opset(7);
  const DType dtype = site.rewriter().type(site.output()).dtype;
  if (dtype == DType::unknown) throw NearMiss("the dtype of its result is not known");
  NodeDraft* last =
      &site.add("UniformReal", {site.add("Shape", {site.name(0)}, twin_domain).output()}, own_domain);
  if (const Attribute* seed = node.attribute("seed")) last->set(*seed);
  if (node.attribute("high") != nullptr || node.attribute("low") != nullptr) {
    const float low = real_of(node, "low", 0);
    last = &site.add(
        "Mul", {last->output(), site.add_scalar("range", DType::float32, real_of(node, "high", 1) - low)});
    last = &site.add("Add", {last->output(), site.add_scalar("low", DType::float32, low)});
  }
  site.end_with(dtype == DType::float32 ? *last : site.cast(last->output(), dtype));
}

}  // namespace

void adjust_megatron(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_site(rewriter, {"MakeViewlessTensor"}, [&](const Site& site) {
    require_ports(site, 1, site.node().inputs.size());
    rewriter.bypass(site.id(), site.input(0));
  });
  for_each_site(rewriter, {"_ReduceFromModelParallelRegion"}, reduce_from_region);
  for_each_site(rewriter, {"LinearWithGradAccumulationAndAsyncCommunication"}, parallel_linear);
  for_each_site(rewriter, {"ScaledMaskedSoftmax"}, scaled_masked_softmax);
}

void adjust_pad(Rewriter& rewriter, const PassOptions& /*options*/) { for_each_site(rewriter, {"Pad"}, pad); }

void adjust_concat(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_site(rewriter, {"Concat"}, [&](const Site& site) {
    if (is_onnx(site.node(), {"Concat"}) && site.node().inputs.size() == 1 && site.input(0))
      rewriter.bypass(site.id(), site.input(0));
  });
}

void adjust_nonzero(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_site(rewriter, {"NonZero"}, non_zero);
}

void adjust_deform_conv(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_site(rewriter, {"MMCVModulatedDeformConv2d"}, deform_conv);
}

void adjust_custom_op(Rewriter& rewriter, const PassOptions& /*options*/) {
  for_each_site(rewriter, {"rot90"}, rot90);
  for_each_site(rewriter, {"RandomUniformLike"}, random_uniform_like);
}

}  // namespace graphlens::onnx::lite
