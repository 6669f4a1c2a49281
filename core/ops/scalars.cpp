#include "core/ops/scalars.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace graphlens {
namespace {

using In = const Dim&;

Dim raise(In base, In exponent) {
  if (!exponent.is_number() || exponent.number() < 0 || exponent.number() > (base.is_number() ? 64 : 4))
    return {};
  Dim result = 1;
  for (std::int64_t i = 0; i < exponent.number(); ++i) result = result * base;
  return result;
}

/// Of a constant, only if floats hold it exactly: 0.25, but not 0.1.
Fraction fraction_of(const KnownElement& element) {
  constexpr std::int64_t parts = 1024;
  if (element.whole.is_known() || !element.real) return to_fraction(element.whole);
  const double numerator = *element.real * parts;
  if (numerator != std::floor(numerator) || std::abs(numerator) > 0x1p30) return {};
  const std::int64_t common = std::gcd(static_cast<std::int64_t>(numerator), parts);
  return {static_cast<std::int64_t>(numerator) / common, parts / common};
}

/// Exporters compute `int(height * 0.5)` and `ceil(width / 7)` in floats.
Dim in_fractions(const ScalarOp& scalar, const Fraction& a, const Fraction& b) {
  const auto over = [](In numerator, In denominator) {
    return denominator.is_number() ? from_fraction({numerator, denominator.number()})
                                   : exact_div(numerator, denominator);
  };
  const Dim denominator = Dim(a.denominator) * b.denominator;
  if (&scalar == &scalar::divide) return over(a.numerator * b.denominator, b.numerator * a.denominator);
  if (denominator.is(1)) return scalar.on_whole(a.numerator, b.numerator);
  if (&scalar == &scalar::floor) return floor_div(a.numerator, a.denominator);
  if (&scalar == &scalar::ceil) return ceil_div(a.numerator, a.denominator);
  // A quotient by another number than a power of two has been rounded, and only survives a floor or a
  // ceiling.
  if (!denominator.is_number() || !std::has_single_bit(static_cast<std::uint64_t>(denominator.number())))
    return {};
  if (&scalar == &scalar::multiply) return over(a.numerator * b.numerator, denominator);
  if (&scalar != &scalar::add && &scalar != &scalar::subtract) return {};
  return over(scalar.on_whole(a.numerator * b.denominator, b.numerator * a.denominator), denominator);
}

}  // namespace

KnownElement ScalarOp::apply(const KnownElement& a, const KnownElement& b, bool in_floats,
                             bool is_folding) const {
  if ((in_floats || on_whole == nullptr) && a.real && b.real) {
    if (on_reals != nullptr && (is_folding || !is_inexact)) return {.real = on_reals(*a.real, *b.real)};
    if (is_folding) return {};
  }
  if (on_whole == nullptr) return {};
  return {in_floats ? in_fractions(*this, fraction_of(a), fraction_of(b)) : on_whole(a.whole, b.whole)};
}

namespace scalar {
namespace {

constexpr ScalarOp monotonic(Dim (*on_whole)(In, In), double (*on_reals)(double, double)) {
  return {on_whole, on_reals, false, true};
}
constexpr ScalarOp inexact(double (*on_reals)(double, double)) { return {nullptr, on_reals, true}; }
constexpr double truth(bool holds) { return holds ? 1 : 0; }
Dim unchanged(In a, In /*b*/) { return a; }

}  // namespace

const ScalarOp abs{[](In a, In) { return graphlens::max(a, a * -1); },
                   [](double a, double) { return std::abs(a); }};
const ScalarOp add = monotonic(operator+, [](double a, double b) { return a + b; });
const ScalarOp ceil = monotonic(unchanged, [](double a, double) { return std::ceil(a); });
const ScalarOp cos = inexact([](double a, double) { return std::cos(a); });
const ScalarOp divide{truncated_div, [](double a, double b) { return a / b; }};
const ScalarOp equal{graphlens::equal, [](double a, double b) { return truth(a == b); }};
const ScalarOp erf = inexact([](double a, double) { return std::erf(a); });
const ScalarOp exp = inexact([](double a, double) { return std::exp(a); });
const ScalarOp floor = monotonic(unchanged, [](double a, double) { return std::floor(a); });
const ScalarOp floor_divide{floor_div};
const ScalarOp floor_mod{graphlens::floor_mod};
const ScalarOp greater{[](In a, In b) { return graphlens::less(b, a); },
                       [](double a, double b) { return truth(a > b); }};
const ScalarOp greater_equal{[](In a, In b) { return 1 - graphlens::less(a, b); },
                             [](double a, double b) { return truth(a >= b); }};
const ScalarOp is_nan{nullptr, [](double a, double) { return truth(std::isnan(a)); }};
const ScalarOp less{graphlens::less, [](double a, double b) { return truth(a < b); }};
const ScalarOp less_equal{[](In a, In b) { return 1 - graphlens::less(b, a); },
                          [](double a, double b) { return truth(a <= b); }};
const ScalarOp log = inexact([](double a, double) { return std::log(a); });
const ScalarOp logical_and{operator* };
const ScalarOp logical_not{[](In a, In) { return 1 - a; }};
const ScalarOp logical_or{[](In a, In b) { return 1 - ((1 - a) * (1 - b)); }};
const ScalarOp max =
    monotonic(graphlens::max, [](double a, double b) { return a > b || std::isnan(a) ? a : b; });
const ScalarOp min =
    monotonic(graphlens::min, [](double a, double b) { return a < b || std::isnan(a) ? a : b; });
const ScalarOp multiply = monotonic(operator*, [](double a, double b) { return a * b; });
const ScalarOp negate = monotonic([](In a, In) { return a * -1; }, [](double a, double) { return -a; });
const ScalarOp not_equal{[](In a, In b) { return 1 - graphlens::equal(a, b); },
                         [](double a, double b) { return truth(a != b); }};
const ScalarOp power{raise, [](double a, double b) { return std::pow(a, b); }, true};
const ScalarOp reciprocal{nullptr, [](double a, double) { return 1 / a; }};
const ScalarOp relu =
    monotonic([](In a, In) { return graphlens::max(a, 0); }, [](double a, double) { return a < 0 ? 0 : a; });
const ScalarOp round = monotonic(unchanged, [](double a, double) { return std::nearbyint(a); });
const ScalarOp rsqrt = inexact([](double a, double) { return 1 / std::sqrt(a); });
const ScalarOp sigmoid = inexact([](double a, double) { return 1 / (1 + std::exp(-a)); });
const ScalarOp sign{[](In a, In) { return graphlens::less(0, a) - graphlens::less(a, 0); },
                    [](double a, double) { return a == 0 || std::isnan(a) ? a : std::copysign(1, a); }};
const ScalarOp sin = inexact([](double a, double) { return std::sin(a); });
const ScalarOp sqrt{nullptr, [](double a, double) { return std::sqrt(a); }};
const ScalarOp square{[](In a, In) { return a * a; }, [](double a, double) { return a * a; }};
const ScalarOp subtract = monotonic(operator-, [](double a, double b) { return a - b; });
const ScalarOp tanh = inexact([](double a, double) { return std::tanh(a); });
const ScalarOp truncated_mod{[](In a, In b) { return a - (truncated_div(a, b) * b); },
                             [](double a, double b) { return std::fmod(a, b); }};

}  // namespace scalar
}  // namespace graphlens
