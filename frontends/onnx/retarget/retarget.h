#pragma once

#include "core/retarget/retarget.h"

namespace graphlens::onnx {

/// An equal model, against which the request's targets have as little as could be found.
Retargeted retarget(const AnalysisPtr& model, const RetargetRequest& request);

}  // namespace graphlens::onnx
