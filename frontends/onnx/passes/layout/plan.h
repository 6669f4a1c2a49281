#pragma once

#include "frontends/onnx/passes/layout/roles.h"

namespace graphlens::onnx::passes {

/// The role of each node that is to work in NHWC, and `fixed` for the others. Every sensitive op that can
/// move does, and with them go the followers that leave the fewest values needed in both layouts.
IdVector<NodeId, Role> plan_nhwc(Rewriter& rewriter);

}  // namespace graphlens::onnx::passes
