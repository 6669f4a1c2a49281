#pragma once

#include "core/passes/backend.h"

namespace graphlens::onnx {

/// Changes and writes the models that `frontend()` reads.
const Backend& backend();

}  // namespace graphlens::onnx
