#include "frontends/onnx/ops/scalar_ops.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace graphlens::onnx {
namespace {

using Whole = std::span<const Dim>;
using Real = std::span<const double>;

Dim magnitude(const Dim& value) { return max(value, value * -1); }

Dim divide(Whole x, const OpContext& op) {
  return is_integer(op.dtype(0)) ? truncated_div(x[0], x[1]) : exact_div(x[0], x[1]);
}

Dim remainder(Whole x, const OpContext& op) {
  return op.integer("fmod", 0) == 0 ? floor_mod(x[0], x[1]) : x[0] - (truncated_div(x[0], x[1]) * x[1]);
}

Dim power(Whole x, const OpContext& /*op*/) {
  constexpr std::int64_t highest = 4;
  if (!x[1].is_number() || x[1].number() < 0 || x[1].number() > highest) return {};
  Dim result = 1;
  for (std::int64_t i = 0; i < x[1].number(); ++i) result = result * x[0];
  return result;
}

Dim choose(Whole x, const OpContext& /*op*/) {
  if (x[0].is_number()) return x[0].is(0) ? x[2] : x[1];
  return x[1] == x[2] ? x[1] : Dim();
}

template <Dim (*combine)(const Dim&, const Dim&)>
Dim fold(Whole x, const OpContext& /*op*/) {
  return std::ranges::fold_left(x.subspan(1), x[0], combine);
}

Dim unchanged(Whole x, const OpContext& /*op*/) { return x[0]; }

constexpr auto scalar_ops = std::to_array<ScalarOp>({
    {"Abs", [](Whole x, const OpContext&) { return magnitude(x[0]); }, [](Real x) { return std::abs(x[0]); }},
    {"Add", fold<operator+ >, [](Real x) { return x[0] + x[1]; }},
    {"And", fold<operator*>},
    {"Ceil", unchanged, [](Real x) { return std::ceil(x[0]); }},
    {"Div", divide, [](Real x) { return x[0] / x[1]; }},
    {"Equal", fold<equal>},
    {"Floor", unchanged, [](Real x) { return std::floor(x[0]); }},
    {"Greater", [](Whole x, const OpContext&) { return less(x[1], x[0]); }},
    {"GreaterOrEqual", [](Whole x, const OpContext&) { return 1 - less(x[0], x[1]); }},
    {"Less", fold<less>},
    {"LessOrEqual", [](Whole x, const OpContext&) { return 1 - less(x[1], x[0]); }},
    {"Max", fold<max>},
    {"Min", fold<min>},
    {"Mod", remainder},
    {"Mul", fold<operator*>, [](Real x) { return x[0] * x[1]; }},
    {"Neg", [](Whole x, const OpContext&) { return x[0] * -1; }, [](Real x) { return -x[0]; }},
    {"Not", [](Whole x, const OpContext&) { return 1 - x[0]; }},
    {"Or", [](Whole x, const OpContext&) { return 1 - ((1 - x[0]) * (1 - x[1])); }},
    {"Pow", power},
    {"Reciprocal", [](Whole x, const OpContext&) { return exact_div(1, x[0]); },
     [](Real x) { return 1 / x[0]; }},
    {"Relu", [](Whole x, const OpContext&) { return max(x[0], 0); }},
    {"Round", unchanged, [](Real x) { return std::nearbyint(x[0]); }},
    {"Sqrt", [](Whole /*x*/, const OpContext&) { return Dim(); }, [](Real x) { return std::sqrt(x[0]); }},
    {"Sub", fold<operator- >, [](Real x) { return x[0] - x[1]; }},
    {"Sum", fold<operator+ >},
    {"Where", choose},
    {"Xor", [](Whole x, const OpContext&) { return 1 - equal(x[0], x[1]); }},
});

}  // namespace

const ScalarOp* scalar_op(const OpContext& op) {
  const auto* const found = std::ranges::find(scalar_ops, op.schema().name, &ScalarOp::name);
  return found != scalar_ops.end() ? found : nullptr;
}

}  // namespace graphlens::onnx
