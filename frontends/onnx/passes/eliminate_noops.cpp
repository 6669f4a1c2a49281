#include <algorithm>
#include <cmath>
#include <limits>

#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/slices.h"

namespace graphlens::onnx::passes {
namespace {

/// Larger operands are weights, which are not read on the chance that they are all zeros or ones.
constexpr std::int64_t most_neutral_elements = 16384;

bool is_all(const std::optional<Integers>& list, std::int64_t wanted) {
  return list && std::ranges::all_of(*list, [&](std::int64_t value) { return value == wanted; });
}

bool keeps_shape(const Op& op) { return provably_same(op.input_type(0).shape, op.output_type().shape); }

/// -0.0 + 0.0 is 0.0, so only `x + -0.0` and `x - 0.0` leave every float as it is.
bool keeps_sign_of_zero(const Op& op, const Array& zeros) {
  for (std::size_t at = 0; at < zeros.size(); ++at) {
    if (std::signbit(zeros.real(at)) != op.is("Add")) return false;
  }
  return true;
}

bool is_neutral(const Op& op, std::size_t slot, double neutral) {
  const Tensor* tensor = op.constant(slot);
  if (tensor == nullptr || op.opset() < 7 || !Array::can_hold(tensor->dtype)) return false;
  if (element_count(tensor->dims).value_or(0) > most_neutral_elements) return false;
  const Array operand = op.read(slot, "operand");
  if (!operand.is_all(neutral)) return false;
  if (neutral == 0 && is_float(tensor->dtype) && !keeps_sign_of_zero(op, operand)) return false;
  if (tensor->dims.empty() || broadcasts_into(tensor->dims, op.input_type(1 - slot).shape)) return true;
  op.skip(fmt::format("'{}' changes no element, but broadcasting with it may change the shape",
                      op.input_name(slot)));
  return false;
}

bool slices_nothing_off(const Op& op) {
  const auto slices = slices_of(op);
  if (!slices) return is_all(op.list("steps", 4), 1) && keeps_shape(op);
  const auto is_forward = [](const AxisSlice& part) { return part.step == 1; };
  const auto is_unbounded = [](const AxisSlice& part) {
    return part.start == 0 && part.end == std::numeric_limits<std::int64_t>::max();
  };
  return std::ranges::all_of(*slices, is_forward) &&
         (std::ranges::all_of(*slices, is_unbounded) || keeps_shape(op));
}

bool expands_nothing(const Op& op) {
  const auto target = op.list("shape", 1);
  return target ? broadcasts_into(*target, op.input_type(0).shape) : keeps_shape(op);
}

bool drops_nothing(const Op& op) {
  const bool may_train = op.opset() < 7 ? op.integer("is_test", 0) == 0 : op.input(2) && op.scalar(2) != 0.0;
  if (may_train) throw NearMiss("it may run in training mode");
  if (op.has_other_results()) throw NearMiss("its mask is read");
  return true;
}

bool casts_nothing(const Op& op) {
  const DType from = op.input_type(0).dtype;
  return from != DType::unknown && from == op.output_type().dtype;
}

bool passes_first_input_on(const Op& op) {
  if (op.is({"Add", "Sub", "Or", "Xor"})) return is_neutral(op, 1, 0);
  if (op.is({"Mul", "Div", "Pow", "And"})) return is_neutral(op, 1, 1);
  if (op.is({"Reshape", "Flatten", "Squeeze"})) return keeps_shape(op);
  if (op.is({"Cast", "CastLike"})) return casts_nothing(op);
  if (op.is({"Concat", "Sum", "Mean", "Min", "Max"})) return op.node().inputs.size() == 1;
  if (op.is("Split")) return op.node().outputs.size() == 1;
  if (op.is("Slice")) return slices_nothing_off(op);
  if (op.is("Expand")) return expands_nothing(op);
  if (op.is("Tile")) return op.opset() >= 6 && is_all(op.list("repeats", 1), 1);
  if (op.is("Pad")) return op.opset() >= 2 && is_all(op.list("pads", 1), 0);
  return op.is("Dropout") && drops_nothing(op);
}

bool passes_second_input_on(const Op& op) {
  return (op.is({"Add", "Or", "Xor"}) && is_neutral(op, 0, 0)) ||
         (op.is({"Mul", "And"}) && is_neutral(op, 0, 1));
}

void eliminate(const Op& op) {
  if (passes_first_input_on(op)) {
    op.rewriter().bypass(op.id(), op.input(0));
  } else if (passes_second_input_on(op)) {
    op.rewriter().bypass(op.id(), op.input(1));
  }
}

}  // namespace

Pass eliminate_noops_pass() {
  return {.name = "eliminate-noops",
          .summary =
              "Remove ops that their operands make do nothing, such as adding 0 or casting to the same dtype",
          .run = [](Rewriter& rewriter, const PassOptions&) { for_each_op(rewriter, {}, eliminate); }};
}

}  // namespace graphlens::onnx::passes
