#pragma once

#include "core/io/frontend.h"

namespace graphlens::onnx {

/// ONNX models: binary, and the text forms.
const Frontend& frontend();

}  // namespace graphlens::onnx
