#pragma once

#include "core/passes/rewriter.h"

namespace graphlens::onnx::passes {

/// See `ResizeBackend`.
void drop_misfitting_parts(Rewriter& rewriter);

}  // namespace graphlens::onnx::passes
