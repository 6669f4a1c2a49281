#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {

void expect_vector(OpContext& op, std::size_t slot) {
  const Shape& shape = op.shape(slot);
  if (!op.input(slot).elements && is_integer(op.dtype(slot))) require_rank(op, slot, 1);
  if (!shape || shape->size() == 1) return;
  op.report({.message = fmt::format("is specified to take rank 1 as {}, but is given {}",
                                    describe_input(op, slot), op.show(slot)),
             .blames = {Blame::shape(slot)},
             .severity = Severity::warning,
             .help = "onnxruntime reads it as a flat list; other runtimes may refuse it."});
}

}  // namespace graphlens::onnx
