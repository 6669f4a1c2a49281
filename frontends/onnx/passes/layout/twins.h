#pragma once

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// Makes the draft a call of a local function that is the op with its first input and its output in NHWC.
/// Adds that function to the model if need be.
void call_nhwc_twin(const Op& op, NodeDraft& draft);

}  // namespace graphlens::onnx::passes
