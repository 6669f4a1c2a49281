#include "frontends/onnx/passes/list.h"
#include "core/passes/generic/list.h"

namespace graphlens::onnx {
namespace {

Pass simplify_pipeline() {
  return {.name = "simplify",
          .summary = "Fold, merge and fuse until nothing changes",
          .steps = {"eliminate-dead", "eliminate-identity", "lift-constants", "fold-constants",
                    "fold-reshape-targets", "reuse-shapes", "eliminate-noops", "merge-reshapes",
                    "merge-slices", "cancel-transposes", "fuse-pad-conv", "fuse-conv-batchnorm",
                    "eliminate-common", "fuse-layernorm", "fuse-gelu", "fuse-matmul-add"},
          .options = fold_constants_pass().options};
}

std::vector<Pass> all_passes() {
  return {
      passes::rename_pass(),
      passes::add_outputs_pass(),
      passes::narrow_inputs_pass(),
      passes::merge_weights_pass(),
      simplify_pipeline(),
      passes::lift_constants_pass(),
      fold_constants_pass(),
      passes::fold_reshape_targets_pass(),
      passes::reuse_shapes_pass(),
      passes::eliminate_noops_pass(),
      passes::merge_reshapes_pass(),
      passes::merge_slices_pass(),
      passes::cancel_transposes_pass(),
      passes::fuse_pad_conv_pass(),
      passes::fuse_conv_batchnorm_pass(),
      passes::fuse_layernorm_pass(),
      passes::fuse_gelu_pass(),
      passes::fuse_matmul_add_pass(),
      passes::inline_functions_pass(),
      passes::convert_opset_pass(),
      passes::set_ir_version_pass(),
      passes::nhwc_pass(),
      passes::to_float16_pass(),
  };
}

}  // namespace

std::span<const Pass> pass_list() {
  static const std::vector<Pass> list = all_passes();
  return list;
}

}  // namespace graphlens::onnx
