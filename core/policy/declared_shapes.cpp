#include "core/policy/declared_shapes.h"

#include <algorithm>
#include <numeric>

#include "core/ops/shapes.h"

namespace graphlens {
namespace {

/// Slots past the last port are those of a variadic one.
Shape evaluate(std::span<const DeclaredShapes::PortShape> ports, std::size_t slot, const OpContext& op) {
  if (ports.empty()) return std::nullopt;
  const auto& formulas = ports[std::min(slot, ports.size() - 1)];
  if (!formulas) return std::nullopt;
  Dims dims;
  for (const ShapeFormula& formula : *formulas) {
    const Shape part = formula(op);
    if (!part) return std::nullopt;
    dims.insert(dims.end(), part->begin(), part->end());
  }
  return dims;
}

void check_input(const OpContext& op, std::size_t slot, const Dims& wanted, const Dims& actual) {
  const auto fail = [&](Blame blame) {
    op.fail(Code::shape_mismatch, {blame}, "reads {} as its {}, which is declared as {}", op.show(slot),
            op.schema().input_port(slot)->name, to_string(wanted));
  };
  if (wanted.size() != actual.size()) fail(Blame::shape(slot));
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    if (conflict(wanted[axis], actual[axis])) fail(Blame::dim(slot, axis));
  }
}

/// Unknown, and no fault, if they do not fit: tiled layouts broadcast in ways of their own.
Shape broadcast_inputs(const OpContext& op) try {
  std::vector<std::size_t> slots(op.input_count());
  std::ranges::iota(slots, 0);
  return broadcast(op, slots);
} catch (const RuleFailure&) {
  return std::nullopt;
}

}  // namespace

void DeclaredShapes::operator()(OpContext& op) const {
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const Shape wanted = evaluate(inputs, slot, op);
    const Shape& actual = op.shape(slot);
    if (wanted && actual) check_input(op, slot, *wanted, *actual);
  }
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    Shape shape = evaluate(outputs, slot, op);
    if (!shape && broadcasts && op.input_count() > 0) shape = broadcast_inputs(op);
    if (!shape) continue;
    if (std::ranges::any_of(*shape, [](const Dim& dim) { return dim.is_number() && dim.number() < 0; })) {
      op.fail(Code::shape_mismatch, {}, "would give an output of shape {}", to_string(*shape));
    }
    op.set_shape(slot, std::move(shape));
  }
}

}  // namespace graphlens
