#pragma once

#include "core/analysis/analysis.h"

namespace graphlens::onnx {

/// Of matrix products, convolutions, recurrent cells and attention; biases and elementwise work are not
/// counted. Unknown for a call, and for an op of another domain that may hold such work.
Dim multiply_adds(const Analysis& analysis, NodeId node);

}  // namespace graphlens::onnx
