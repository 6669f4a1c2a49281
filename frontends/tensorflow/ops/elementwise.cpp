#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

using ops::compute;

bool surely_broadcast(const OpContext& op) {
  if (!op.shape(0) || !op.shape(1)) return false;
  for (auto axis = -std::min(std::ssize(*op.shape(0)), std::ssize(*op.shape(1))); axis < 0; ++axis) {
    const Dim a = op.dim(0, axis);
    const Dim b = op.dim(1, axis);
    if (!a.is(1) && !b.is(1) && !provably_equal(a, b)) return false;
  }
  return true;
}

template <const ScalarOp& Scalar>
void infer_comparison(OpContext& op) {
  // With this off, as Python's == has it, shapes that do not fit give a scalar.
  if (op.flag("incompatible_shape_error", true) || surely_broadcast(op)) compute<Scalar>(op);
}

void infer_alike(OpContext& op) { op.set_shape(0, require_same_shape(op, 0, op.input_count())); }

void infer_identity(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) ops::pass_through(op, slot, slot);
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
  if (rank != 1 || (shape && shape->size() == 1)) ops::select(op);
  op.set_shape(0, std::move(shape));
}

void infer_ensure_shape(OpContext& op) {
  const Shape stated = shape_attribute(op, "shape");
  require_shape(op, 0, stated, "by its attribute");
  ops::pass_through(op, 0, 0);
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
  ops::same_shape(op);
  if (op.integer("axis", -1) != -1) return;
  op.set_shape(1, Dims());
  op.set_shape(2, Dims());
}

/// One that is false at every size is no error: graphs raise their own errors so, in branches.
void infer_assert(OpContext& op) {
  const Dim truth = op.scalar(0);
  if (truth.is_known() && !op.needs({{is_false(1 - truth)}}, Cause::too_short, {{Blame::contents(0)}}))
    op.remarks().requirements.push_back({Cause::unknown_rule});
}

}  // namespace

std::span<const Binding> elementwise_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"Assert", infer_assert},
      {"Acos Acosh Angle AsString Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e Bucketize "
       "CheckNumerics CheckNumericsV2 ClipByValue ComplexAbs Conj Cosh Cumprod CumulativeLogsumexp "
       "DataFormatDimMap DataFormatVecPermute DecodeBase64 Dequantize Digamma Elu EncodeBase64 Erfc Erfinv "
       "Expm1 FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars "
       "FakeQuantWithMinMaxVarsPerChannel Imag Inv Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log1p "
       "MatrixBandPart MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 Ndtri PopulationCount "
       "QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 "
       "RandomShuffle Real Reciprocal RegexFullMatch RegexReplace Relu6 Reverse ReverseSequence Roll Selu "
       "Sign Sinh Softplus Softsign StatelessShuffle StaticRegexFullMatch StaticRegexReplace StringLength "
       "StringLower StringStrip StringToHashBucket StringToHashBucketFast StringToHashBucketStrong "
       "StringToNumber StringUpper Substr Tan UnicodeScript UnicodeTranscode",
       ops::same_shape},
      {"Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Igamma Igammac LeftShift MulNoNan NextAfter "
       "Polygamma RightShift SquaredDifference Xdivy Xlog1py Xlogy Zeta",
       ops::broadcasting},
      {"AccumulateNV2 AddN ApproximateEqual Cross EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad "
       "ReluGrad RsqrtGrad SeluGrad SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad",
       infer_alike},
      {"DebugGradientIdentity DebugIdentity DebugIdentityV2 DebugIdentityV3 DeepCopy GuaranteeConst Identity "
       "IdentityN PreventGradient Print "
       "Snapshot StopGradient",
       infer_identity},
      {"Abs", compute<scalar::abs>},
      {"Add AddV2", compute<scalar::add>},
      {"Ceil", compute<scalar::ceil>},
      {"Cos", compute<scalar::cos>},
      {"Div RealDiv", compute<scalar::divide>},
      {"Erf", compute<scalar::erf>},
      {"Exp", compute<scalar::exp>},
      {"Floor", compute<scalar::floor>},
      {"FloorDiv", compute<scalar::floor_divide>},
      {"FloorMod", compute<scalar::floor_mod>},
      {"Greater", compute<scalar::greater>},
      {"GreaterEqual", compute<scalar::greater_equal>},
      {"Less", compute<scalar::less>},
      {"LessEqual", compute<scalar::less_equal>},
      {"Log", compute<scalar::log>},
      {"LogicalAnd", compute<scalar::logical_and>},
      {"LogicalNot", compute<scalar::logical_not>},
      {"LogicalOr", compute<scalar::logical_or>},
      {"Maximum", compute<scalar::max>},
      {"Minimum", compute<scalar::min>},
      {"Mul", compute<scalar::multiply>},
      {"Neg", compute<scalar::negate>},
      {"Pow", compute<scalar::power>},
      {"Relu", compute<scalar::relu>},
      {"Rint Round", compute<scalar::round>},
      {"Rsqrt", compute<scalar::rsqrt>},
      {"Sigmoid", compute<scalar::sigmoid>},
      {"Sin", compute<scalar::sin>},
      {"Sqrt", compute<scalar::sqrt>},
      {"Square", compute<scalar::square>},
      {"Sub", compute<scalar::subtract>},
      {"Tanh", compute<scalar::tanh>},
      {"Mod TruncateMod", compute<scalar::truncated_mod>},
      {"Equal", infer_comparison<scalar::equal>},
      {"NotEqual", infer_comparison<scalar::not_equal>},
      {"TruncateDiv",
       [](OpContext& op) { ops::elementwise(op, is_float(op.dtype(0)) ? nullptr : &scalar::divide); }},
      {"Bitcast", infer_bitcast},
      {"Cast", [](OpContext& op) { op.flag("Truncate") ? ops::same_shape(op) : ops::cast(op); }},
      {"EnsureShape", infer_ensure_shape},
      {"QuantizeDownAndShrinkRange QuantizeV2 QuantizedBiasAdd QuantizedRelu QuantizedRelu6 Requantize",
       infer_quantize},
      {"Select", infer_select},
      {"SelectV2", ops::select},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
