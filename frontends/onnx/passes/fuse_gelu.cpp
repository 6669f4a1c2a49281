#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

constexpr std::int64_t first_gelu_opset = 20;

/// The coefficients of 1, x, x^2 and x^3.
using Cubic = std::array<double, 4>;

constexpr Cubic erf_argument{0, 1 / std::numbers::sqrt2, 0, 0};
constexpr double tanh_factor = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr Cubic tanh_argument{0, tanh_factor, 0, tanh_factor * 0.044715};

std::optional<Cubic> multiply(const Cubic& a, const Cubic& b) {
  Cubic product{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product[i + j] += a[i] * b[j];
    }
  }
  return product;
}

/// Reads ops as polynomials in `x`, so that every way to order and bracket a formula matches.
class Formula {
 public:
  explicit Formula(ValueId x) : x_(x) {}

  std::optional<Cubic> of_input(const Op& op, std::size_t slot, int depth = 6) {
    if (op.input(slot) == x_) return Cubic{0, 1, 0, 0};
    if (const auto number = op.scalar(slot)) {
      rank_ = std::max(rank_, op.constant(slot)->dims.size());
      return Cubic{*number, 0, 0, 0};
    }
    const Op inner = op.producer(slot);
    if (depth == 0 || !inner.is({"Add", "Mul", "Div", "Pow"})) return std::nullopt;
    parts_.push_back(inner);
    auto a = of_input(inner, 0, depth - 1);
    const auto b = a ? of_input(inner, 1, depth - 1) : std::nullopt;
    return b ? combine(inner, *a, *b) : std::nullopt;
  }

  bool input_is(const Op& op, std::size_t slot, const Cubic& wanted) { return of_input(op, slot) == wanted; }
  [[nodiscard]] ValueId x() const { return x_; }
  [[nodiscard]] const std::vector<Op>& parts() const { return parts_; }
  /// The highest among its constants.
  [[nodiscard]] std::size_t rank() const { return rank_; }

 private:
  static std::optional<Cubic> combine(const Op& op, Cubic a, const Cubic& b) {
    if (op.is("Mul")) return multiply(a, b);
    if (op.is("Add")) {
      std::ranges::transform(a, b, a.begin(), std::plus());
      return a;
    }
    if (b != Cubic{b[0], 0, 0, 0}) return std::nullopt;
    if (op.is("Div")) return multiply(a, {1 / b[0], 0, 0, 0});
    const auto square = multiply(a, a);
    if (!square || (b[0] != 2 && b[0] != 3)) return std::nullopt;
    return b[0] == 2 ? square : multiply(*square, a);
  }

  ValueId x_;
  std::vector<Op> parts_;
  std::size_t rank_ = 0;
};

/// The end of `0.5 * x * gate`.
struct Product {
  Op last;
  Formula formula;
};

/// The ways to read the one or two Muls after the gate as `0.5 * x * gate`.
std::vector<Product> products_with(const Op& gate) {
  const Op first = gate.only_reader();
  if (!first.is("Mul")) return {};
  const std::size_t slot = first.slot_beside(gate.output());
  std::vector<Product> found;

  const Op halved = first.producer(slot);
  if (halved.is({"Mul", "Div"})) {
    Formula formula(halved.input(halved.constant(0) != nullptr ? 1 : 0));
    if (formula.input_is(first, slot, {0, 0.5, 0, 0})) found.push_back({first, formula});
  }
  const Op second = first.only_reader();
  if (!second.is("Mul")) return found;
  const std::size_t other = second.slot_beside(first.output());
  const bool halves_first = first.constant(slot) != nullptr;
  Formula formula(halves_first ? second.input(other) : first.input(slot));
  if (formula.input_is(halves_first ? first : second, halves_first ? slot : other, {0.5, 0, 0, 0}))
    found.push_back({second, formula});
  return found;
}

/// Exporters round the constants to the dtype, or to four or five digits.
bool is_near(const Cubic& found, const Cubic& wanted, DType dtype) {
  const double tolerance = dtype == DType::float32 ? 1e-4 : dtype == DType::float16 ? 2e-3 : 1e-2;
  return std::ranges::equal(found, wanted,
                            [&](double a, double b) { return std::abs(a - b) <= tolerance * b; });
}

void replace(const Op& curve, const Op& gate, const Product& product, const Cubic& argument) {
  Rewriter& rewriter = curve.rewriter();
  const Formula& formula = product.formula;
  const Type& x = rewriter.type(formula.x());
  if (!is_float(x.dtype) || x.dtype == DType::float64) throw NearMiss("runtimes have no Gelu of {}", x.dtype);
  if (!is_near(argument, curve.is("Erf") ? erf_argument : tanh_argument, x.dtype))
    throw NearMiss("its constants are not those of Gelu");
  if (formula.rank() > (x.shape ? x.shape->size() : 0))
    throw NearMiss("its constants may raise the rank of the result");
  if (curve.opset() < first_gelu_opset) {
    throw NearMiss("Gelu needs opset {}, and the model has {}: run convert-opset first", first_gelu_opset,
                   curve.opset());
  }

  NodeDraft& gelu = rewriter.replace(product.last.id(), "Gelu", {rewriter.name_of(formula.x())})
                        .from(curve.node())
                        .from(gate.node());
  if (curve.is("Tanh")) gelu.set_string("approximate", "tanh");
  if (const Op first = gate.only_reader()) gelu.from(first.node());
  for (const Op& part : formula.parts()) gelu.from(part.node());
}

/// `0.5 * x * (1 + curve(polynomial in x))`
void make_gelu(const Op& curve) {
  const Op gate = curve.only_reader();
  if (!gate.is("Add") || curve.opset() < 7) return;
  for (Product& product : products_with(gate)) {
    if (!product.formula.input_is(gate, gate.slot_beside(curve.output()), {1, 0, 0, 0})) return;
    if (const auto argument = product.formula.of_input(curve, 0)) {
      replace(curve, gate, product, *argument);
      return;
    }
  }
}

}  // namespace

Pass fuse_gelu_pass() {
  return {.name = "fuse-gelu",
          .summary = "Make a Gelu of the ops that spell one out, with Erf or with Tanh",
          .run = [](Rewriter& rewriter, const PassOptions&) {
            for_each_op(rewriter, {"Erf", "Tanh"}, make_gelu);
          }};
}

}  // namespace graphlens::onnx::passes
