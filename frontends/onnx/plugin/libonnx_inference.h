#pragma once

#include "core/ops/context.h"

/// What is left to libonnx. The first call builds its registry of schemas, which takes some milliseconds.
namespace graphlens::onnx {

/// Runs libonnx's own inference function on one node: the rule of every op that has none of ours.
void infer_with_libonnx(OpContext& op);

/// Of the newest version that libonnx has, up to the schema's; empty if it has none.
std::string libonnx_doc(const OpSchema& schema);

}  // namespace graphlens::onnx
