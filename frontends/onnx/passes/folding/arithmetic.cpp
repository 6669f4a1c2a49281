#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <unordered_map>

#include "frontends/onnx/passes/folding/kernels.h"

namespace graphlens::onnx::passes {
namespace {

using Integer = std::int64_t;

/// Whether to compute in integers, which keeps all 64 bits.
bool is_whole(const Array& array) {
  if (array.dtype() == DType::uint64 &&
      std::ranges::any_of(array.integers(), [](Integer value) { return value < 0; })) {
    throw NearMiss("it computes with integers past 2^63");
  }
  return !is_float(array.dtype());
}

template <class Operation>
Integer wrapping(Integer a, Integer b) {
  return static_cast<Integer>(Operation()(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
}

template <class Operation, class T>
T exactly(T a, T b) {
  return static_cast<T>(Operation()(a, b));
}

Integer negate(Integer a) { return wrapping<std::minus<>>(0, a); }

Integer divide(Integer a, Integer b) {
  if (b == 0) throw NearMiss("it divides an integer by zero");
  return b == -1 ? negate(a) : a / b;
}

Integer remainder(Integer a, Integer b) {
  return wrapping<std::minus<>>(a, wrapping<std::multiplies<>>(divide(a, b), b));
}

Integer modulo(Integer a, Integer b) {
  const Integer rest = remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// What an op does to two elements of either kind.
struct Binary {
  Integer (*on_integers)(Integer, Integer);
  double (*on_reals)(double, double);

  void apply(const Array& a, std::size_t in_a, const Array& b, std::size_t in_b, Array& result,
             std::size_t at) const {
    if (is_float(a.dtype())) {
      result.set_real(at, on_reals(a.real(in_a), b.real(in_b)));
    } else {
      result.set_integer(at, on_integers(a.integer(in_a), b.integer(in_b)));
    }
  }
};

template <class Operation>
constexpr Binary ring{wrapping<Operation>, exactly<Operation, double>};
template <class Operation>
constexpr Binary test{exactly<Operation, Integer>, exactly<Operation, double>};

constexpr Binary quotient{divide, exactly<std::divides<>, double>};
constexpr Binary truncated_rest{remainder, [](double a, double b) { return std::fmod(a, b); }};
constexpr Binary floored_rest{
    modulo, [](double, double) -> double { throw NearMiss("a Mod of floats needs fmod=1"); }};
constexpr Binary least{[](Integer a, Integer b) { return std::min(a, b); },
                       [](double a, double b) { return a < b || std::isnan(a) ? a : b; }};
constexpr Binary greatest{[](Integer a, Integer b) { return std::max(a, b); },
                          [](double a, double b) { return a > b || std::isnan(a) ? a : b; }};

void combine(const Binary& binary, const Array& a, const Array& b, Array& result) {
  if (is_whole(a) != is_whole(b)) throw NearMiss("its inputs' dtypes differ");
  for (std::size_t at = 0; at < result.size(); ++at) binary.apply(a, at, b, at, result, at);
}

/// For two inputs, or any number.
template <const Binary& Operation>
void elementwise(Evaluation& e) {
  if (e.op.node().attribute("axis") != nullptr)
    throw NearMiss("it broadcasts along an axis, as before opset 7");
  Array so_far = e.spread(0);
  for (std::size_t slot = 1; slot < e.inputs.size(); ++slot) {
    combine(Operation, so_far, e.spread(slot), e.result());
    so_far = e.result();
  }
  e.result() = std::move(so_far);
}

void mod(Evaluation& e) {
  (e.op.integer("fmod", 0) != 0 ? elementwise<truncated_rest> : elementwise<floored_rest>)(e);
}

void power(Evaluation& e) {
  if (e.op.node().attribute("axis") != nullptr)
    throw NearMiss("it broadcasts along an axis, as before opset 7");
  const Array base = e.spread(0);
  const Array exponent = e.spread(1);
  const bool must_be_exact = is_whole(base);
  for (std::size_t at = 0; at < base.size(); ++at) {
    const double value = std::pow(base.real(at), exponent.real(at));
    if (must_be_exact && std::abs(value) > 0x1p53)
      throw NearMiss("its result is too large to compute exactly");
    e.result().set_real(at, value);
  }
}

/// An absent bound is the dtype's largest finite number, and so clips infinities.
double largest_finite(DType dtype, std::int64_t opset) {
  if (opset >= 11 && dtype == DType::float16) return 65504;
  if (opset >= 11 && dtype == DType::bfloat16) return 0x1.FEp127;
  if (opset >= 11 && dtype == DType::float64) return std::numeric_limits<double>::max();
  return std::numeric_limits<float>::max();
}

void clip(Evaluation& e) {
  Array& result = e.result() = e.input(0);
  const auto bound = [&](std::size_t slot, std::string_view attribute, double sign, const Binary& keep) {
    if (e.has(slot)) {
      combine(keep, result, e.spread(slot), result);
    } else if (is_float(result.dtype())) {
      const double limit = e.op.node().attribute(attribute) != nullptr
                               ? e.op.real(attribute, 0)
                               : sign * largest_finite(result.dtype(), e.op.opset());
      combine(keep, result, Array::filled(result.dtype(), result.dims(), limit), result);
    }
  };
  bound(1, "min", -1, greatest);
  bound(2, "max", 1, least);
}

/// Integers go through `OnReal` too, if there is no `OnInteger`.
template <double (*OnReal)(double), Integer (*OnInteger)(Integer) = nullptr>
void unary(Evaluation& e) {
  const Array& x = e.input(0);
  const bool in_integers = is_whole(x);
  for (std::size_t at = 0; at < x.size(); ++at) {
    if constexpr (OnInteger != nullptr) {
      if (in_integers) {
        e.result().set_integer(at, OnInteger(x.integer(at)));
        continue;
      }
    }
    e.result().set_real(at, OnReal(x.real(at)));
  }
}

template <class T>
T same(T x) {
  return x;
}
template <class T>
T rectify(T x) {
  return x < 0 ? 0 : x;
}
double sign(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1, x); }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
Integer magnitude(Integer x) { return x < 0 ? negate(x) : x; }

void range(Evaluation& e) {
  const Array& start = e.input(0);
  const Array& delta = e.input(2);
  for (std::size_t at = 0; at < e.result().size(); ++at) {
    if (is_float(start.dtype())) {
      e.result().set_real(at, start.real(0) + (static_cast<double>(at) * delta.real(0)));
    } else {
      e.result().set_integer(
          at, wrapping<std::plus<>>(start.integer(0),
                                    wrapping<std::multiplies<>>(static_cast<Integer>(at), delta.integer(0))));
    }
  }
}

/// The input, with the reduced axes moved to the end.
Array with_reduced_axes_last(const Evaluation& e) {
  const std::size_t rank = e.input(0).dims().size();
  const Integers axes = e.op.list("axes", 1).value();
  std::vector<bool> is_reduced(rank);
  for (const Integer axis : axes) is_reduced[axis_in(axis, rank)] = true;
  Integers perm(rank);
  std::ranges::generate(perm, [next = Integer{0}] mutable { return next++; });
  std::ranges::stable_partition(perm,
                                [&](Integer axis) { return !is_reduced[static_cast<std::size_t>(axis)]; });
  return e.input(0).transposed(perm);
}

template <const Binary& Operation>
void reduce(Evaluation& e) {
  const Array x = with_reduced_axes_last(e);
  if (x.size() == 0) throw NearMiss("it reduces an empty tensor");
  Array total(is_whole(x) ? DType::int64 : DType::float64, {});
  const std::size_t run = x.size() / e.result().size();
  const auto convert = [](const Array& from, std::size_t in_from, Array& to, std::size_t at) {
    is_float(from.dtype()) ? to.set_real(at, from.real(in_from)) : to.set_integer(at, from.integer(in_from));
  };
  for (std::size_t at = 0; at < e.result().size(); ++at) {
    convert(x, at * run, total, 0);
    for (std::size_t step = 1; step < run; ++step) Operation.apply(total, 0, x, (at * run) + step, total, 0);
    convert(total, 0, e.result(), at);
  }
}

}  // namespace

Kernel arithmetic_kernel(std::string_view op) {
  static const std::unordered_map<std::string_view, Kernel> kernels{
      {"Abs", unary<[](double x) { return std::abs(x); }, magnitude>},
      {"Add", elementwise<ring<std::plus<>>>},
      {"And", elementwise<test<std::logical_and<>>>},
      {"Cast", unary<same<double>, same<Integer>>},
      {"CastLike", unary<same<double>, same<Integer>>},
      {"Ceil", unary<[](double x) { return std::ceil(x); }>},
      {"Clip", clip},
      {"Cos", unary<[](double x) { return std::cos(x); }>},
      {"Div", elementwise<quotient>},
      {"Equal", elementwise<test<std::equal_to<>>>},
      {"Erf", unary<[](double x) { return std::erf(x); }>},
      {"Exp", unary<[](double x) { return std::exp(x); }>},
      {"Floor", unary<[](double x) { return std::floor(x); }>},
      {"Greater", elementwise<test<std::greater<>>>},
      {"GreaterOrEqual", elementwise<test<std::greater_equal<>>>},
      {"IsNaN", unary<[](double x) { return std::isnan(x) ? 1.0 : 0.0; }>},
      {"Less", elementwise<test<std::less<>>>},
      {"LessOrEqual", elementwise<test<std::less_equal<>>>},
      {"Log", unary<[](double x) { return std::log(x); }>},
      {"Max", elementwise<greatest>},
      {"Min", elementwise<least>},
      {"Mod", mod},
      {"Mul", elementwise<ring<std::multiplies<>>>},
      {"Neg", unary<[](double x) { return -x; }, negate>},
      {"Not", unary<[](double x) { return 1 - x; }>},
      {"Or", elementwise<test<std::logical_or<>>>},
      {"Pow", power},
      {"Range", range},
      {"Reciprocal", unary<[](double x) { return 1 / x; }>},
      {"ReduceMax", reduce<greatest>},
      {"ReduceMin", reduce<least>},
      {"ReduceProd", reduce<ring<std::multiplies<>>>},
      {"ReduceSum", reduce<ring<std::plus<>>>},
      {"Relu", unary<rectify<double>, rectify<Integer>>},
      {"Round", unary<[](double x) { return std::nearbyint(x); }>},
      {"Sigmoid", unary<sigmoid>},
      {"Sign", unary<sign>},
      {"Sin", unary<[](double x) { return std::sin(x); }>},
      {"Sqrt", unary<[](double x) { return std::sqrt(x); }>},
      {"Sub", elementwise<ring<std::minus<>>>},
      {"Sum", elementwise<ring<std::plus<>>>},
      {"Tanh", unary<[](double x) { return std::tanh(x); }>},
      {"Xor", elementwise<test<std::not_equal_to<>>>},
  };
  const auto found = kernels.find(op);
  return found != kernels.end() ? found->second : nullptr;
}

}  // namespace graphlens::onnx::passes
