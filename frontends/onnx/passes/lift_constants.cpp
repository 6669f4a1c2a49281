#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

void lift(const Op& constant) {
  Rewriter& rewriter = constant.rewriter();
  const Tensor* tensor = rewriter.constant(constant.output());
  if (tensor == nullptr || rewriter.index()[constant.graph()].function != nullptr) return;
  if (rewriter.can_be_initializer(constant.output())) {
    rewriter.set_constant(constant.id(), {tensor, 1});
  } else {
    constant.skip(rewriter.is_graph_output(constant.output()) ? "it makes a graph output"
                                                              : "a subgraph gives its name to another value");
  }
}

}  // namespace

Pass lift_constants_pass() {
  return {.name = "lift-constants",
          .summary = "Turn Constant nodes into initializers",
          .run = [](Rewriter& rewriter, const PassOptions&) { for_each_op(rewriter, {"Constant"}, lift); },
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
