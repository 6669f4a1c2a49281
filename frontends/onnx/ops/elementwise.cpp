#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/rules.h"

namespace graphlens::onnx {
namespace {

using ops::compute;

template <const ScalarOp& Scalar>
void binary(OpContext& op) {
  // Before opset 7 only the second input was broadcast, and along a given axis.
  const bool is_plain = op.schema().attribute("broadcast") == nullptr ||
                        (op.attribute("axis") == nullptr && op.shape(0) && op.shape(0) == op.shape(1));
  is_plain ? compute<Scalar>(op) : ops::same_shape(op);
}

/// Of a divisor that is computed from sizes.
void need_nonzero_divisor(const OpContext& op) {
  if (!is_integer(op.dtype(1))) return;
  for (const Dim& divisor : op.input(1).elements.value_or(Dims())) {
    if (divisor.is_symbolic() && !at_least_unless_empty(divisor, 1))
      std::ignore = op.needs({{Relation{Relation::Kind::unequal, divisor, 0}}}, Cause::too_short,
                             {{Blame::contents(1)}});
  }
}

void divide(OpContext& op) {
  need_nonzero_divisor(op);
  binary<scalar::divide>(op);
}

void identity(OpContext& op) { op.output() = op.input(0); }

void bit_shift(OpContext& op) {
  require_one_of(op, "direction", {"LEFT", "RIGHT"});
  ops::broadcasting(op);
}

void mod(OpContext& op) {
  // Until opset 28 there was no floored remainder of floats.
  if (is_float(op.dtype(0)) && !op.flag("fmod") && !op.schema().is_open && op.version() < 28)
    op.fail_attribute("fmod", "0, but must have fmod 1 for float inputs");
  need_nonzero_divisor(op);
  ops::elementwise(op, op.flag("fmod") ? &scalar::truncated_mod : &scalar::floor_mod);
}

void gelu(OpContext& op) {
  require_one_of(op, "approximate", {"none", "tanh"});
  ops::same_shape(op);
}

void prelu(OpContext& op) {
  // Runtimes broadcast both ways, though the specification has only the slope do so.
  op.version() >= 7 && op.shape(1) ? ops::broadcasting(op) : ops::same_shape(op);
}

/// An absent bound is the dtype's largest finite number, and so clips infinities.
void clip(OpContext& op) {
  double largest = std::numeric_limits<float>::max();
  if (op.version() >= 11 && op.dtype(0) == DType::float16) largest = 65504;
  if (op.version() >= 11 && op.dtype(0) == DType::bfloat16) largest = 0x1.FEp127;
  if (op.version() >= 11 && op.dtype(0) == DType::float64) largest = std::numeric_limits<double>::max();
  const auto bound = [&](std::string_view name, double otherwise) {
    const Attribute* written = op.attribute(name);
    return written != nullptr && !written->reals().empty() ? written->reals().front() : otherwise;
  };
  ops::clip(op, bound("min", -largest), bound("max", largest));
}

void dropout(OpContext& op) {
  require_single(op, 1);
  require_single(op, 2);
  ops::same_shape(op);
  op.set_shape(1, op.shape(0));
  // Before opset 10 the mask is specified to have the data's dtype, and runtimes differ.
  if (op.version() < 10) op.output(1).type.dtype = DType::unknown;
}

void cast(OpContext& op) {
  const std::int64_t code = op.integer("to", 0);
  op.output().type.dtype = op.has_input(1) ? op.dtype(1) : dtype_from_code(code);
  if (op.output().type.dtype == DType::unknown && !op.has_input(1) && !op.schema().is_open) {
    Finding finding = op.attribute_finding("to", fmt::format("{}, which is not a dtype", code));
    finding.code = Code::invalid_dtype;
    op.report(std::move(finding));
  }
  ops::cast(op);
}

constexpr auto elementwise_table = std::to_array<Binding>({
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cosh Elu HardSigmoid HardSwish IsInf LeakyRelu Mish "
     "Selu Shrink Sinh Softplus Softsign Swish Tan ThresholdedRelu",
     ops::same_shape},
    {"BitwiseAnd BitwiseOr BitwiseXor Mean StringConcat", ops::broadcasting},
    {"Abs", compute<scalar::abs>},
    {"Add Sum", binary<scalar::add>},
    {"And", binary<scalar::logical_and>},
    {"BitShift", bit_shift},
    {"Cast CastLike", cast, 6},
    {"Ceil", compute<scalar::ceil>},
    {"Clip", clip},
    {"Cos", compute<scalar::cos>},
    {"Div", divide},
    {"Dropout", dropout},
    {"Equal", binary<scalar::equal>},
    {"Erf", compute<scalar::erf>},
    {"Exp", compute<scalar::exp>},
    {"Floor", compute<scalar::floor>},
    {"Gelu", gelu},
    {"Greater", binary<scalar::greater>},
    {"GreaterOrEqual", compute<scalar::greater_equal>},
    {"Identity", identity},
    {"IsNaN", compute<scalar::is_nan>},
    {"Less", binary<scalar::less>},
    {"LessOrEqual", compute<scalar::less_equal>},
    {"Log", compute<scalar::log>},
    {"Max", compute<scalar::max>},
    {"Min", compute<scalar::min>},
    {"Mod", mod},
    {"Mul", binary<scalar::multiply>},
    {"Neg", compute<scalar::negate>},
    {"Not", compute<scalar::logical_not>},
    {"Or", binary<scalar::logical_or>},
    {"Pow", binary<scalar::power>},
    {"PRelu", prelu},
    {"Reciprocal", compute<scalar::reciprocal>},
    {"Relu", compute<scalar::relu>},
    {"Round", compute<scalar::round>},
    {"Sigmoid", compute<scalar::sigmoid>},
    {"Sign", compute<scalar::sign>},
    {"Sin", compute<scalar::sin>},
    {"Sqrt", compute<scalar::sqrt>},
    {"Sub", binary<scalar::subtract>},
    {"Tanh", compute<scalar::tanh>},
    {"Where", ops::select},
    {"Xor", binary<scalar::not_equal>},
});

}  // namespace

std::span<const Binding> elementwise_rules() { return elementwise_table; }

}  // namespace graphlens::onnx
