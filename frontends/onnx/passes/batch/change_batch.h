#pragma once

#include "core/passes/batch.h"

namespace graphlens::onnx::passes {

/// See `ResizeBackend`.
void change_batch(Rewriter& rewriter, const Analysis& traced, const BatchChange& change);

}  // namespace graphlens::onnx::passes
