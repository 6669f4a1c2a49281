#include "frontends/onnx/passes/support/op_kinds.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/ops/kinds.h"

namespace graphlens::onnx::passes {

bool is_elementwise(const Op& op) {
  constexpr std::string_view names =
      "Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor "
      "Cast Ceil Celu Clip Cos Cosh Div Elu Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid "
      "HardSwish Identity IsInf IsNaN LeakyRelu Less LessOrEqual Log Max Mean Min Mish Mod Mul Neg Not Or "
      "PRelu Pow Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Sub Sum "
      "Swish Tan Tanh ThresholdedRelu Where Xor";
  if (!op || !ops::is_among(op.node().op.text(), names)) return false;
  // Broadcasting became NumPy's in opset 7.
  return op.opset() >= 7 || op.node().inputs.size() == 1;
}

bool is_reduction(std::string_view op) { return op.starts_with("Reduce"); }

Integers perm_of(const Op& transpose) {
  Integers perm = transpose.integers("perm");
  if (perm.empty() && transpose.input_type(0).shape) {
    perm.resize(transpose.input_type(0).shape->size());
    std::ranges::iota(std::views::reverse(perm), 0);
  }
  for (std::int64_t& axis : perm) axis = static_cast<std::int64_t>(axis_in(axis, perm.size()));
  return perm;
}

Integers compose(std::span<const std::int64_t> first, std::span<const std::int64_t> second) {
  if (first.size() != second.size()) throw NearMiss("two permutations of one value differ in rank");
  Integers both;
  for (const std::int64_t axis : second) both.push_back(first[static_cast<std::size_t>(axis)]);
  return both;
}

}  // namespace graphlens::onnx::passes
