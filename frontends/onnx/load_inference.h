#pragma once

#include "core/analysis/inference.h"

namespace graphlens::onnx {

/// Whether the node's shape fault is one that ONNX's own inference finds. A runtime runs that as it loads a
/// model, and so refuses the fault even in a branch that is never taken.
bool fails_at_load(const Index& index, const FactTables& tables, NodeId node);

}  // namespace graphlens::onnx
