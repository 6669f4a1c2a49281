#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "frontends/onnx/dtypes.h"
#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/scalar_ops.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

/// Applies the op to the inputs' contents, broadcast to the output's shape.
void compute_contents(OpContext& op) {
  const ScalarOp* scalar = scalar_op(op);
  bool has_any = false;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) has_any |= has_contents(op.input(slot));
  const auto shape = scalar != nullptr && has_any ? small_shape(op.output().type.shape) : std::nullopt;
  if (!shape) return;

  const auto count = static_cast<std::size_t>(element_count(*shape).value_or(0));
  std::vector<Dims> whole_operands(count);
  std::vector<std::vector<double>> real_operands(count);
  bool all_are_reals = true;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const auto from = small_shape(op.shape(slot));
    const auto elements = elements_of(op.input(slot));
    const auto reals = reals_of(op.input(slot));
    if (!from || !elements || from->size() > shape->size()) return;
    all_are_reals &= reals.has_value();
    const auto positions = broadcast_positions(*from, *shape);
    for (std::size_t i = 0; i < count; ++i) {
      whole_operands[i].push_back(elements->at(positions[i]));
      if (reals) real_operands[i].push_back(reals->at(positions[i]));
    }
  }

  const DType dtype = op.output().type.dtype;
  if (is_float(dtype) && all_are_reals && scalar->on_reals != nullptr) {
    if (dtype != DType::float32 && dtype != DType::float64) return;
    auto& reals = op.output().reals.emplace();
    for (const auto& operands : real_operands) reals.push_back(round_to(scalar->on_reals(operands), dtype));
  } else if (dtype != DType::unknown) {
    Dims& elements = op.output().elements.emplace();
    for (const Dims& operands : whole_operands)
      elements.push_back(fit_to(scalar->on_whole(operands, op), dtype));
  }
}

void same_shape(OpContext& op) { op.set_shape(0, op.shape(0)); }

void unary(OpContext& op) {
  same_shape(op);
  compute_contents(op);
}

void broadcasting(OpContext& op) {
  // Before opset 7 only the second input was broadcast, and along a given axis.
  if (op.schema().attribute("broadcast") != nullptr) {
    same_shape(op);
    return;
  }
  std::vector<std::size_t> slots(op.input_count());
  std::ranges::iota(slots, 0);
  op.set_shape(0, broadcast(op, slots));
  compute_contents(op);
}

void identity(OpContext& op) { op.output() = op.input(0); }

void bit_shift(OpContext& op) {
  require_one_of(op, "direction", {"LEFT", "RIGHT"});
  broadcasting(op);
}

void mod(OpContext& op) {
  if (is_float(op.dtype(0)) && op.integer("fmod", 0) == 0 && !op.schema().is_open)
    op.fail_attribute("fmod", "0, but floats need 1");
  broadcasting(op);
}

void gelu(OpContext& op) {
  require_one_of(op, "approximate", {"none", "tanh"});
  same_shape(op);
}

void prelu(OpContext& op) {
  // Runtimes broadcast both ways, though the specification has only the slope do so.
  const Shape shape = op.version() >= 7 ? broadcast(op, {0, 1}) : std::nullopt;
  op.set_shape(0, op.shape(1) && op.version() >= 7 ? shape : op.shape(0));
}

void clip(OpContext& op) {
  require_single(op, 1);
  require_single(op, 2);
  same_shape(op);
  if (!op.input(0).elements || op.version() < 11) return;
  Dims& elements = op.output().elements.emplace(op.input(0).elements.value_or(Dims()));
  for (Dim& element : elements) {
    if (op.has_input(1)) element = max(element, op.scalar(1));
    if (op.has_input(2)) element = min(element, op.scalar(2));
  }
}

void dropout(OpContext& op) {
  require_single(op, 1);
  require_single(op, 2);
  same_shape(op);
  op.set_shape(1, op.shape(0));
  // Before opset 10 the mask is specified to have the data's dtype, and runtimes differ.
  if (op.version() < 10) op.output(1).type.dtype = DType::unknown;
}

void cast_to(OpContext& op, DType dtype) {
  const Fact& from = op.input(0);
  Fact& to = op.output();
  to.type = Type::tensor(dtype, from.type.shape);
  const auto reals = reals_of(from);
  if (reals && (dtype == DType::float32 || dtype == DType::float64) && reals->size() <= max_carried_reals) {
    to.reals = reals;
    for (double& real : *to.reals) real = round_to(real, dtype);
  } else if (from.reals && is_integer(dtype)) {
    constexpr double largest_exact = 0x1p53;
    Dims& elements = to.elements.emplace();
    for (const double real : *from.reals) {
      elements.push_back(std::abs(real) < largest_exact ? fit_to(static_cast<std::int64_t>(real), dtype)
                                                        : Dim());
    }
  } else if (has_contents(from)) {
    Dims& elements = to.elements.emplace(elements_of(from).value_or(Dims()));
    for (Dim& element : elements) element = fit_to(element, dtype);
  }
}

void cast(OpContext& op) {
  const std::int64_t code = op.integer("to", 0);
  const DType dtype = dtype_from_code(code);
  if (dtype == DType::unknown && !op.schema().is_open) {
    Finding finding = op.attribute_finding("to", fmt::format("{}, which is no dtype", code));
    finding.code = Code::invalid_dtype;
    op.report(std::move(finding));
  }
  cast_to(op, dtype);
}

void cast_like(OpContext& op) { cast_to(op, op.dtype(1)); }

constexpr auto elementwise_table = std::to_array<Rule>({
    {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh Elu Erf Exp HardSigmoid HardSwish IsInf "
     "IsNaN "
     "LeakyRelu Log Mish Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Swish Tan Tanh ThresholdedRelu",
     same_shape},
    {"Abs Ceil Floor Neg Not Reciprocal Relu Round Sqrt", unary},
    {"Add And BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min "
     "Mul "
     "Or Pow Sub Sum Where Xor",
     broadcasting},
    {"BitShift", bit_shift},
    {"Cast", cast, 6},
    {"CastLike", cast_like},
    {"Clip", clip},
    {"Dropout", dropout},
    {"Gelu", gelu},
    {"Identity", identity},
    {"Mod", mod},
    {"PRelu", prelu},
});

}  // namespace

std::span<const Rule> elementwise_rules() { return elementwise_table; }

}  // namespace graphlens::onnx
