#pragma once

#include <span>

#include "core/passes/pass.h"

namespace graphlens::onnx {

/// The passes that only ONNX has, in the order in which they are listed.
std::span<const Pass> pass_list();

namespace passes {

Pass add_outputs_pass();
Pass cancel_transposes_pass();
Pass convert_opset_pass();
Pass eliminate_noops_pass();
Pass fold_reshape_targets_pass();
Pass fuse_conv_batchnorm_pass();
Pass fuse_gelu_pass();
Pass fuse_layernorm_pass();
Pass fuse_matmul_add_pass();
Pass fuse_pad_conv_pass();
Pass inline_functions_pass();
Pass lift_constants_pass();
Pass merge_reshapes_pass();
Pass merge_slices_pass();
Pass merge_weights_pass();
Pass narrow_inputs_pass();
Pass nhwc_pass();
Pass rename_pass();
Pass set_ir_version_pass();
Pass to_float16_pass();
Pass reuse_shapes_pass();

}  // namespace passes
}  // namespace graphlens::onnx
