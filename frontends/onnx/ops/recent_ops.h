#pragma once

#include "core/ops/schema.h"

namespace graphlens::onnx {

/// Gives the schema our rule if libonnx lacks this version of the op, or cannot be trusted with it.
void add_recent_rule(OpSchema& schema);

}  // namespace graphlens::onnx
