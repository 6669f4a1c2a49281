#include <limits>
#include <numbers>

#include "frontends/onnx/passes/expansions/builder.h"
#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {
namespace {

/// For an expansion with one result, which `Formula` computes from the first input and the second.
template <Name (*Formula)(Builder& make, const Op& node, Name x, Name y)>
void by_formula(const Op& node) {
  Builder make(node);
  if (const Name result = Formula(make, node, node.input_name(0), node.input_name(1)); !result.empty())
    make.finish(result);
}

Name gelu_of(Builder& make, const Op& node, Name x, Name bias) {
  if (!bias.empty()) x = make("Add", {x, bias});
  Name curve;
  if (node.text("approximate", "none") == "none" && !node.is("FastGelu")) {
    curve = make("Erf", {make("Div", {x, make.number(x, std::numbers::sqrt2)})});
  } else {
    const Name term = make("Mul", {make("Mul", {make("Mul", {x, x}), x}), make.number(x, 0.044715)});
    const Name sum = make("Add", {x, term});
    curve =
        make("Tanh", {make("Mul", {sum, make.number(x, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)})});
  }
  const Name gate = make("Add", {curve, make.number(x, 1)});
  return make("Mul", {make("Mul", {x, make.number(x, 0.5)}), gate});
}

Name geglu_of(Builder& make, const Op& node, Name x, Name y) {
  return make("Mul", {gelu_of(make, node, x, {}), y});
}

Name swish_of(Builder& make, const Op& node, Name x, Name y) {
  const float alpha = node.real("alpha", node.is("QuickGelu") ? 1.702F : 1);
  const Name swish =
      make("Mul", {x, make("Sigmoid", {alpha == 1 ? x : make("Mul", {x, make.number(x, alpha)})})});
  return y.empty() ? swish : make("Mul", {swish, y});
}

Name hard_swish_of(Builder& make, const Op& /*node*/, Name x, Name /*y*/) {
  return make("Mul",
              {x, make.add("HardSigmoid", {x}).set_real("alpha", 1.0F / 6).set_real("beta", 0.5F).output()});
}

/// ONNX's own body, log(exp(x) + 1), overflows.
Name softplus_of(Builder& make, const Op& /*node*/, Name x, Name /*y*/) {
  const Name small = make("Exp", {make("Neg", {make("Abs", {x})})});
  const Name sum = make("Add", {small, make.number(x, 1)});
  // What that sum rounds away is the whole result where x is far below 0.
  const Name lost = make("Sub", {small, make("Sub", {sum, make.number(x, 1)})});
  return make("Add", {make("Relu", {x}), make("Add", {make("Log", {sum}), make("Div", {lost, sum})})});
}

Name cast_like_of(Builder& make, const Op& node, Name x, Name /*y*/) {
  const DType to = dtype_of(node, 1);
  if (bits_of(to) <= 8 && is_float(to) && !node.attributes().empty())
    throw NearMiss("it says how to round to {}", to);
  return make.cast(x, to);
}

Name or_equal_of(Builder& make, const Op& node, Name x, Name y) {
  const Name strictly = make(node.is("LessOrEqual") ? "Less" : "Greater", {x, y});
  return make("Or", {strictly, make("Equal", {x, y})});
}

Name mirrored_comparison_of(Builder& make, const Op& node, Name x, Name y) {
  if (node.is({"Less", "Greater"})) return make(node.is("Less") ? "Greater" : "Less", {y, x});
  if (!is_integer(dtype_of(node, 0))) return {};  // NaN is neither.
  return make("Not", {make(node.is("LessOrEqual") ? "Greater" : "Less", {x, y})});
}

Name in_pairs_of(Builder& make, const Op& node, Name /*x*/, Name /*y*/) {
  if (node.is({"Max", "Min"}))
    return node.inputs().size() == 2 ? Name() : make.chain(node.op_name(), node.inputs());
  if (node.is("Sum")) return make.chain("Add", node.inputs());
  std::vector<Name> terms;
  for (const Name input : node.inputs()) terms.push_back(make.widened(input));
  const Name sum = make.chain("Add", terms);
  return make.cast(make("Div", {sum, make.number(sum, static_cast<double>(terms.size()))}),
                   dtype_of(node, 0));
}

/// Only for integers, since Max and Min hand a NaN on.
Name extreme_of(Builder& make, const Op& node, Name x, Name y) {
  if (node.inputs().size() != 2 || !is_integer(dtype_of(node, 0))) return {};
  return make("Where", {make(node.is("Min") ? "Less" : "Greater", {x, y}), x, y});
}

Name clip_of(Builder& make, const Op& node, Name x, Name low) {
  Name high = node.input_name(2);
  if (node.attribute("min") != nullptr) low = make.number(x, node.real("min", 0));
  if (node.attribute("max") != nullptr) high = make.number(x, node.real("max", 0));
  // An absent bound is the last finite number, to which an infinity is clipped.
  if (const DType dtype = dtype_of(node, 0); is_float(dtype)) {
    if (low.empty()) low = make.constant(extreme_number(dtype, false));
    if (high.empty()) high = make.constant(extreme_number(dtype, true));
  }
  if (!low.empty()) x = make("Max", {x, low});
  return high.empty() ? x : make("Min", {x, high});
}

/// Not for floats: a product with 0 does not hide an infinity or a NaN.
Name where_of(Builder& make, const Op& node, Name condition, Name a) {
  const Name b = node.input_name(2);
  const DType dtype = dtype_of(node, 1);
  if (dtype == DType::boolean) {
    const Name chosen = make("And", {condition, a});
    return make("Or", {chosen, make("And", {make("Not", {condition}), b})});
  }
  if (!is_integer(dtype)) return {};
  const Name flags = make.cast(condition, dtype);
  const Name chosen = make("Mul", {flags, a});
  return make("Add", {chosen, make("Mul", {make("Sub", {make.number(dtype, 1), flags}), b})});
}

Name logic_of(Builder& make, const Op& node, Name x, Name y) {
  if (node.is("Xor")) {
    const Name either = make("Or", {x, y});
    return make("And", {either, make("Not", {make("And", {x, y})})});
  }
  const Name a = make.cast(x, DType::int32);
  if (node.is("Not")) return make("Equal", {a, make.number(a, 0)});
  return make("Greater",
              {make(node.is("And") ? "Mul" : "Add", {a, make.cast(y, DType::int32)}), make.number(a, 0)});
}

Name abs_of(Builder& make, const Op& node, Name x, Name /*y*/) {
  const DType dtype = dtype_of(node, 0);
  if (is_integer(dtype) && !is_signed_integer(dtype)) return x;
  return make("Max", {x, make("Sub", {make.number(x, 0), x})});
}

Name negative_of(Builder& make, const Op& /*node*/, Name x, Name /*y*/) {
  return make("Mul", {x, make.number(x, -1)});
}

Name reciprocal_of(Builder& make, const Op& /*node*/, Name x, Name /*y*/) {
  return make("Div", {make.number(x, 1), x});
}

Name power_of(Builder& make, const Op& node, Name x, Name /*y*/) {
  const std::optional<double> exponent = node.scalar(1);
  if ((exponent != 2 && exponent != 3) || !broadcasts_into(node.constant(1)->dims, node.input_type(0).shape))
    return {};
  return make.chain("Mul", std::vector(exponent == 2 ? 2 : 3, x));
}

Name sign_of(Builder& make, const Op& node, Name x, Name /*y*/) {
  const DType dtype = dtype_of(node, 0);
  if (!is_integer(dtype)) return {};
  const Name zero = make.number(x, 0);
  const Name above = make.cast(make("Greater", {x, zero}), dtype);
  return make("Sub", {above, make.cast(make("Less", {x, zero}), dtype)});
}

Name is_nan_of(Builder& make, const Op& /*node*/, Name x, Name /*y*/) {
  return make("Not", {make("Equal", {x, x})});
}

Name is_inf_of(Builder& make, const Op& node, Name x, Name /*y*/) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<Name> tests;
  if (node.integer("detect_positive", 1) != 0) tests.push_back(make("Equal", {x, make.number(x, infinity)}));
  if (node.integer("detect_negative", 1) != 0) tests.push_back(make("Equal", {x, make.number(x, -infinity)}));
  return tests.empty() ? make("Less", {x, x}) : make.chain("Or", tests);
}

/// Div rounds integers towards zero, which leaves fmod's remainder.
Name remainder_of(Builder& make, const Op& node, Name x, Name y) {
  const DType dtype = dtype_of(node, 0);
  if (!is_integer(dtype)) return {};
  const Name rest = make("Sub", {x, make("Mul", {make("Div", {x, y}), y})});
  if (node.integer("fmod", 0) != 0 || !is_signed_integer(dtype)) return rest;
  const Name zero = make.number(x, 0);
  const auto have_signs = [&](Name negative, Name positive) {
    const Name is_negative = make("Less", {negative, zero});
    return make("And", {is_negative, make("Greater", {positive, zero})});
  };
  const Name is_below = have_signs(rest, y);
  const Name differs = make("Or", {is_below, have_signs(y, rest)});
  return make("Add", {rest, make("Mul", {make.cast(differs, dtype), y})});
}

Name inference_dropout_of(Builder& /*make*/, const Op& node, Name x, Name /*y*/) {
  return node.has_input(2) && node.scalar(2) != 0 ? Name() : x;
}

}  // namespace

void expand_image_scaler(const Op& node) {
  Builder make(node);
  const Name x = node.input_name(0);
  Name result = make("Mul", {x, make.number(x, node.real("scale", 1))});
  if (const Attribute* bias = node.attribute("bias")) {
    Array offsets(dtype_of(node, 0), {std::ssize(bias->reals()), 1, 1});
    for (std::size_t at = 0; at < offsets.size(); ++at) offsets.set_real(at, bias->reals()[at]);
    result = make("Add", {result, make.constant(offsets)});
  }
  make.finish(result);
}

std::vector<Expansion> elementwise_expansions() {
  return {{{"Abs"}, by_formula<abs_of>},
          {{"And", "Not", "Or", "Xor"}, by_formula<logic_of>},
          {{"CastLike"}, by_formula<cast_like_of>},
          {{"Clip"}, by_formula<clip_of>},
          {{"Dropout"}, by_formula<inference_dropout_of>},
          {{"GeGLU"}, by_formula<geglu_of>},
          {{"Gelu", "com.microsoft::BiasGelu", "com.microsoft::FastGelu", "com.microsoft::Gelu"},
           by_formula<gelu_of>},
          {{"GreaterOrEqual", "LessOrEqual"}, by_formula<or_equal_of>},
          {{"Greater", "GreaterOrEqual", "Less", "LessOrEqual"}, by_formula<mirrored_comparison_of>},
          {{"HardSwish"}, by_formula<hard_swish_of>},
          {{"IsInf"}, by_formula<is_inf_of>},
          {{"IsNaN"}, by_formula<is_nan_of>},
          {{"Max", "Mean", "Min", "Sum"}, by_formula<in_pairs_of>},
          {{"Max", "Min"}, by_formula<extreme_of>},
          {{"Mod"}, by_formula<remainder_of>},
          {{"Neg"}, by_formula<negative_of>},
          {{"Pow"}, by_formula<power_of>},
          {{"Reciprocal"}, by_formula<reciprocal_of>},
          {{"Sign"}, by_formula<sign_of>},
          {{"Softplus"}, by_formula<softplus_of>},
          {{"SwiGLU", "Swish", "com.microsoft::QuickGelu"}, by_formula<swish_of>},
          {{"Where"}, by_formula<where_of>}};
}

}  // namespace graphlens::onnx::passes
