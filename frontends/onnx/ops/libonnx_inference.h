#pragma once

#include "core/ops/context.h"

namespace onnx {
class OpSchema;
}

namespace graphlens::onnx {

/// Runs libonnx's own inference function on one node: the rule of every op that has none of ours.
void infer_with_libonnx(const ::onnx::OpSchema& schema, OpContext& op);

}  // namespace graphlens::onnx
