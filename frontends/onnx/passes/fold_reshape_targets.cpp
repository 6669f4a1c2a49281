#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/reshape_target.h"

namespace graphlens::onnx::passes {
namespace {

void fold_target(const Op& reshape) {
  if (!reshape.input(1) || reshape.constant(1) != nullptr) return;
  if (const auto target = constant_target(reshape, reshape.input_type(0).shape)) {
    reshape.edit().erase("allowzero").inputs[1] = reshape.add_constant("shape", Array::of(*target));
  } else {
    reshape.skip(fmt::format("no constant target turns {} into {} at every size", reshape.input_type(0),
                             reshape.output_type()));
  }
}

}  // namespace

Pass fold_reshape_targets_pass() {
  return {
      .name = "fold-reshape-targets",
      .summary = "Write a Reshape's computed target as a constant, with 0 and -1 for the sizes that vary",
      .run = [](Rewriter& rewriter, const PassOptions&) { for_each_op(rewriter, {"Reshape"}, fold_target); }};
}

}  // namespace graphlens::onnx::passes
