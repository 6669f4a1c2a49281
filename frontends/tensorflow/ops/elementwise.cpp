#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// What an op makes of one element of each input. One with a single input ignores `b`.
struct Arithmetic {
  std::string_view op;
  Dim (*on_whole)(const Dim& a, const Dim& b);
  double (*on_reals)(double a, double b) = nullptr;
};

using Operand = const Dim&;

constexpr std::array arithmetic{
    Arithmetic{"Abs", [](Operand a, Operand) { return max(a, a * -1); }},
    Arithmetic{"Add", [](Operand a, Operand b) { return a + b; }, [](double a, double b) { return a + b; }},
    Arithmetic{"AddV2", [](Operand a, Operand b) { return a + b; }, [](double a, double b) { return a + b; }},
    Arithmetic{"Ceil", nullptr, [](double a, double) { return std::ceil(a); }},
    Arithmetic{"Div", truncated_div, [](double a, double b) { return a / b; }},
    Arithmetic{"Equal", equal},
    Arithmetic{"Floor", nullptr, [](double a, double) { return std::floor(a); }},
    Arithmetic{"FloorDiv", floor_div},
    Arithmetic{"FloorMod", floor_mod},
    Arithmetic{"Greater", [](Operand a, Operand b) { return less(b, a); }},
    Arithmetic{"GreaterEqual", [](Operand a, Operand b) { return 1 - less(a, b); }},
    Arithmetic{"Less", less},
    Arithmetic{"LessEqual", [](Operand a, Operand b) { return 1 - less(b, a); }},
    Arithmetic{"LogicalAnd", [](Operand a, Operand b) { return a * b; }},
    Arithmetic{"LogicalNot", [](Operand a, Operand) { return 1 - a; }},
    Arithmetic{"LogicalOr", [](Operand a, Operand b) { return 1 - ((1 - a) * (1 - b)); }},
    Arithmetic{"Maximum", max, [](double a, double b) { return std::max(a, b); }},
    Arithmetic{"Minimum", min, [](double a, double b) { return std::min(a, b); }},
    Arithmetic{"Mul", [](Operand a, Operand b) { return a * b; }, [](double a, double b) { return a * b; }},
    Arithmetic{"Neg", [](Operand a, Operand) { return a * -1; }},
    Arithmetic{"NotEqual", [](Operand a, Operand b) { return 1 - equal(a, b); }},
    Arithmetic{"RealDiv", nullptr, [](double a, double b) { return a / b; }},
    Arithmetic{"Round", nullptr, [](double a, double) { return std::nearbyint(a); }},
    Arithmetic{"Sub", [](Operand a, Operand b) { return a - b; }, [](double a, double b) { return a - b; }},
    Arithmetic{"TruncateDiv", truncated_div},
};

bool is_whole(DType dtype) { return is_integer(dtype) || dtype == DType::boolean; }

/// Narrower floats are rounded in ways that are not followed.
bool is_wide_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

void compute_elements(OpContext& op) {
  const Fact& a = op.input(0);
  const Fact& b = op.input(op.input_count() - 1);
  if (!has_contents(a) || !has_contents(b)) return;
  Fact& result = op.output();
  const auto* const found = std::ranges::find(arithmetic, op.schema().name, &Arithmetic::op);
  const auto shape = small_shape(result.type.shape);
  if (found == arithmetic.end() || !shape) return;

  const std::vector<std::size_t> in_a = broadcast_positions(*small_shape(a.type.shape), *shape);
  const std::vector<std::size_t> in_b = broadcast_positions(*small_shape(b.type.shape), *shape);
  const DType dtype = result.type.dtype;
  if (a.elements && b.elements && is_whole(dtype) && found->on_whole != nullptr) {
    Dims& elements = result.elements.emplace(in_a.size());
    for (std::size_t i = 0; i < in_a.size(); ++i)
      elements[i] = fit_to(found->on_whole((*a.elements)[in_a[i]], (*b.elements)[in_b[i]]), dtype);
  } else if (a.reals && b.reals && is_wide_float(dtype) && found->on_reals != nullptr) {
    auto& reals = result.reals.emplace(in_a.size());
    for (std::size_t i = 0; i < in_a.size(); ++i)
      reals[i] = round_to(found->on_reals((*a.reals)[in_a[i]], (*b.reals)[in_b[i]]), dtype);
  }
}

void infer_unary(OpContext& op) {
  op.set_shape(0, op.shape(0));
  compute_elements(op);
}

bool surely_broadcast(const OpContext& op) {
  if (!op.shape(0) || !op.shape(1)) return false;
  for (auto axis = -std::min(std::ssize(*op.shape(0)), std::ssize(*op.shape(1))); axis < 0; ++axis) {
    const Dim a = op.dim(0, axis);
    const Dim b = op.dim(1, axis);
    if (!a.is(1) && !b.is(1) && !provably_equal(a, b)) return false;
  }
  return true;
}

void infer_binary(OpContext& op) {
  // With this off, as Python's == has it, shapes that do not fit give a scalar.
  if (!op.flag("incompatible_shape_error", true) && !surely_broadcast(op)) return;
  op.set_shape(0, broadcast(op, {0, 1}));
  compute_elements(op);
}

void infer_alike(OpContext& op) { op.set_shape(0, require_same_shape(op, 0, op.input_count())); }

void infer_identity(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) pass_through(op, slot, slot);
}

void infer_cast(OpContext& op) {
  const Fact& from = op.input(0);
  Fact& to = op.output();
  op.set_shape(0, from.type.shape);
  const DType dtype = to.type.dtype;
  if (is_wide_float(dtype) && !op.flag("Truncate")) {
    to.reals = reals_of(from);
    if (!to.reals) return;
    for (double& real : *to.reals) real = round_to(real, dtype);
  } else if (is_whole(dtype) && from.elements) {
    for (Dim& element : to.elements.emplace(*from.elements)) element = fit_to(element, dtype);
  } else if (is_integer(dtype) && from.reals) {
    constexpr double limit = 1U << 30U;
    to.elements.emplace();
    for (const double real : *from.reals)
      to.elements->push_back(std::abs(real) < limit ? fit_to(static_cast<std::int64_t>(real), dtype) : Dim());
  }
}

void choose_elements(OpContext& op) {
  const auto shape = small_shape(op.output().type.shape);
  if (!shape || !op.input(0).elements || !is_whole(op.output().type.dtype)) return;
  std::array<Dims, 3> operands;
  for (std::size_t slot = 0; slot < operands.size(); ++slot) {
    const auto elements = elements_of(op.input(slot));
    if (!elements) return;
    for (const std::size_t position : broadcast_positions(*small_shape(op.shape(slot)), *shape))
      operands[slot].push_back((*elements)[position]);
  }
  Dims& chosen = op.output().elements.emplace(operands[0].size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (operands[0][i].is_number()) chosen[i] = operands[operands[0][i].is(0) ? 2 : 1][i];
  }
}

/// The condition is a scalar, has the values' shape, or picks whole rows.
void infer_select(OpContext& op) {
  Shape shape = require_same_shape(op, 1, 2);
  const std::size_t rank = op.shape(0) ? op.shape(0)->size() : 0;
  if (rank > 1) shape = require_same_shape(op, 0, 3);
  if (rank == 1 && shape) {
    require_rank_at_least(op, op.shape(1) ? 1 : 2, 1);
    require_size(op, {0, 0}, shape->front(), "the values' rows");
    shape->front() = merge(shape->front(), op.dim(0, 0));
  }
  const bool picks_rows = rank == 1 && shape && shape->size() > 1;
  op.set_shape(0, std::move(shape));
  if (!picks_rows) choose_elements(op);
}

void infer_select_v2(OpContext& op) {
  op.set_shape(0, broadcast(op, {0, 1, 2}));
  choose_elements(op);
}

void infer_ensure_shape(OpContext& op) {
  const Shape stated = shape_attribute(op, "shape");
  if (shapes_conflict({.shape = stated}, {.shape = op.shape(0)}))
    op.fail(Code::shape_mismatch, {Blame::shape(0)}, "demands the shape {}, but is given {}",
            to_string(*stated), op.show(0));
  pass_through(op, 0, 0);
  op.set_shape(0, merge_shapes(op.shape(0), stated));
}

void infer_bitcast(OpContext& op) {
  const unsigned from = bits_of(op.dtype(0));
  const unsigned to = bits_of(op.output().type.dtype);
  Shape shape = op.shape(0);
  if (!shape || from < 8 || to < 8) return;
  if (from > to) shape->emplace_back(from / to);
  if (from < to) {
    require_rank_at_least(op, 0, 1);
    require_size(op, {0, -1}, to / from, "the parts of one wider element");
    shape->pop_back();
  }
  op.set_shape(0, std::move(shape));
}

/// The values, then the two ends of their range.
void infer_quantize(OpContext& op) {
  infer_like_first(op);
  if (op.integer("axis", -1) != -1) return;
  op.set_shape(1, Dims());
  op.set_shape(2, Dims());
}

}  // namespace

std::span<const Rule> elementwise_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Abs Ceil Floor LogicalNot Neg Round", infer_unary},
      {"Acos Acosh Angle AsString Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e Bucketize "
       "CheckNumerics "
       "CheckNumericsV2 ClipByValue ComplexAbs Conj Cos Cosh Cumprod Cumsum CumulativeLogsumexp "
       "DataFormatDimMap DataFormatVecPermute DecodeBase64 EncodeBase64 Substr StatelessShuffle "
       "UnicodeScript UnicodeTranscode Dequantize "
       "Digamma Elu Erf Erfc "
       "Erfinv Exp Expm1 FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars "
       "FakeQuantWithMinMaxVarsPerChannel Imag Inv Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p "
       "MatrixBandPart "
       "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 Ndtri PopulationCount QuantizeAndDequantize "
       "QuantizeAndDequantizeV2 "
       "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 RandomShuffle Real Reciprocal RegexFullMatch "
       "RegexReplace Relu Relu6 "
       "Reverse ReverseSequence Rint Roll Rsqrt Selu Sigmoid Sign Sin Sinh Softplus Softsign Sqrt "
       "Square "
       "StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip StringToHashBucket "
       "StringToHashBucketFast "
       "StringToHashBucketStrong StringToNumber StringUpper Tan Tanh",
       infer_like_first},
      {"Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater "
       "GreaterEqual Igamma "
       "Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan NextAfter "
       "NotEqual Polygamma Pow "
       "RealDiv RightShift SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlog1py Xlogy Zeta",
       infer_binary},
      {"AccumulateNV2 AddN ApproximateEqual Cross EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad "
       "ReluGrad "
       "RsqrtGrad SeluGrad "
       "SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad",
       infer_alike},
      {"DebugGradientIdentity DebugIdentity DebugIdentityV2 DebugIdentityV3 DeepCopy GuaranteeConst Identity "
       "IdentityN PreventGradient Print "
       "Snapshot StopGradient",
       infer_identity},
      {"Bitcast", infer_bitcast},
      {"Cast", infer_cast},
      {"EnsureShape", infer_ensure_shape},
      {"QuantizeDownAndShrinkRange QuantizeV2 QuantizedBiasAdd QuantizedRelu QuantizedRelu6 Requantize",
       infer_quantize},
      {"Select", infer_select},
      {"SelectV2", infer_select_v2},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
