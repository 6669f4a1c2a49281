#include "frontends/onnx/passes/support/reshape_target.h"

#include <algorithm>

namespace graphlens::onnx::passes {
namespace {

bool already_infers(const Op& op, std::size_t axis) {
  // With `allowzero`, runtimes do work out a -1 beside a 0.
  if (!op.is("Reshape") || op.integer("allowzero", 0) != 0) return false;
  const std::optional<Dims>& target = op.rewriter().fact(op.input(1)).elements;
  return target && axis < target->size() && (*target)[axis].is(-1);
}

}  // namespace

std::optional<Integers> constant_target(const Op& op, const Shape& from) {
  const Shape& to = op.output_type().shape;
  if (!to || op.opset() < 5) return std::nullopt;

  Integers target;
  std::optional<std::size_t> inferred;
  for (std::size_t axis = 0; axis < to->size(); ++axis) {
    const Dim& size = (*to)[axis];
    if (size.is_number() && size.number() > 0) {
      target.push_back(size.number());
    } else if (from && axis < from->size() && provably_equal(size, (*from)[axis])) {
      target.push_back(0);
    } else if (!inferred) {
      target.push_back(-1);
      inferred = axis;
    } else {
      return std::nullopt;
    }
  }
  // A copied size may be zero, and then -1 has no answer.
  if (inferred && std::ranges::contains(target, 0) && !already_infers(op, *inferred)) return std::nullopt;
  return target;
}

}  // namespace graphlens::onnx::passes
