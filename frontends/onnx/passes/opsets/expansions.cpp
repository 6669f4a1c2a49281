#include "frontends/onnx/passes/opsets/expansions.h"

#include <limits>
#include <numbers>

#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx::passes {
namespace {

Name number(const Op& node, std::string_view role, double value) {
  return node.add_scalar(role, dtype_of(node, 0), value);
}

Name erf_of(const Op& node, Name x) {
  return node.add("Erf", {node.add("Div", {x, number(node, "root", std::numbers::sqrt2)}).output()}).output();
}

Name tanh_of_cubic(const Op& node, Name x) {
  const Name cube = node.add("Pow", {x, number(node, "three", 3)}).output();
  const Name term = node.add("Mul", {cube, number(node, "weight", 0.044715)}).output();
  const Name sum = node.add("Add", {x, term}).output();
  const Name factor = number(node, "factor", std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  return node.add("Tanh", {node.add("Mul", {sum, factor}).output()}).output();
}

Name cast(const Op& node, Name value, DType from, DType to) {
  return from == to ? value : node.add("Cast", {value}).set_integer("to", code_of(to)).output();
}

}  // namespace

void expand_cast_like(const Op& node) {
  const DType to = dtype_of(node, 1);
  become(node, "Cast", {node.input_name(0)}).set_integer("to", code_of(to));
}

void expand_gelu(const Op& node) {
  const bool is_exact = node.text("approximate", "none") == "none";
  if (is_exact && node.opset() < 9) throw NearMiss("Erf came with opset 9");
  const Name x = node.input_name(0);
  const Name curve = is_exact ? erf_of(node, x) : tanh_of_cubic(node, x);
  const Name gate = node.add("Add", {curve, number(node, "one", 1)}).output();
  const Name gated = node.add("Mul", {x, gate}).output();
  become(node, "Mul", {gated, number(node, "half", 0.5)}, {"approximate"});
}

void expand_hard_swish(const Op& node) {
  const Name x = node.input_name(0);
  become(node, "Mul",
         {x, node.add("HardSigmoid", {x}).set_real("alpha", 1.0F / 6).set_real("beta", 0.5F).output()});
}

void expand_image_scaler(const Op& node) {
  const Attribute* bias = node.attribute("bias");
  const std::vector<Name> factors{node.input_name(0), number(node, "scale", node.real("scale", 1))};
  if (bias == nullptr) {
    become(node, "Mul", factors, {"scale"});
    return;
  }
  Array offsets(dtype_of(node, 0), {std::ssize(bias->reals()), 1, 1});
  for (std::size_t at = 0; at < offsets.size(); ++at) offsets.set_real(at, bias->reals()[at]);
  become(node, "Add", {node.add("Mul", factors).output(), node.add_constant("bias", offsets)},
         {"scale", "bias"});
}

void expand_layer_normalization(const Op& node) {
  if (node.has_other_results()) throw NearMiss("its mean or its deviation is read");
  const std::vector<Name> inputs(std::from_range, node.inputs());
  const std::int64_t axis = node.integer("axis", -1);
  const bool counts_from_end = axis < 0 && node.opset() >= 11;
  const std::int64_t end = counts_from_end ? 0 : static_cast<std::int64_t>(rank_of(node, 0));
  Integers axes;
  for (std::int64_t each = axis < 0 ? axis + end : axis; each < end; ++each) axes.push_back(each);
  const auto mean = [&](Name value) {
    return node.add("ReduceMean", {value}).set_integers("axes", axes).output();
  };

  const DType own = dtype_of(node, 0);
  const DType inner = own == DType::float64 ? own : DType::float32;
  const Name epsilon = node.add_scalar("epsilon", inner, node.real("epsilon", 1e-5F));
  const Name x = cast(node, inputs[0], own, inner);
  const Name centred = node.add("Sub", {x, mean(x)}).output();
  const Name variance = mean(node.add("Mul", {centred, centred}).output());
  const Name deviation = node.add("Sqrt", {node.add("Add", {variance, epsilon}).output()}).output();
  const Name normal = cast(node, node.add("Div", {centred, deviation}).output(), inner, own);
  if (node.has_input(2)) {
    become(node, "Add", {node.add("Mul", {normal, inputs[1]}).output(), inputs[2]}, {"axis", "epsilon"});
  } else {
    become(node, "Mul", {normal, inputs[1]}, {"axis", "epsilon"});
  }
}

void expand_or_equal(const Op& node) {
  if (node.opset() < 11) throw NearMiss("Equal takes all numbers only from opset 11");
  const std::vector<Name> inputs(std::from_range, node.inputs());
  const Name strictly = node.add(node.op_name() == "LessOrEqual" ? "Less" : "Greater", inputs).output();
  become(node, "Or", {strictly, node.add("Equal", inputs).output()});
}

void expand_partial_shape(const Op& node) {
  if (node.attribute("end") == nullptr && node.integer("start", 0) == 0) return;
  const Integers starts{node.integer("start", 0)};
  const Integers ends{node.integer("end", std::numeric_limits<std::int64_t>::max())};
  node.edit().erase("start").erase("end");
  follow_with(node, "Slice",
              {node.add_constant("starts", Array::of(starts)), node.add_constant("ends", Array::of(ends))});
}

}  // namespace graphlens::onnx::passes
