#pragma once

#include "core/ops/dialect.h"

namespace graphlens::onnx {

/// What PyTorch's exporters recorded of a node: metadata (dynamo) or a doc string (TorchScript). The line is
/// the innermost one outside PyTorch itself.
SourceOrigin pytorch_origin(const Node& node);

}  // namespace graphlens::onnx
