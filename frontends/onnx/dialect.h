#pragma once

#include "core/ops/dialect.h"

namespace graphlens::onnx {

const Dialect& dialect();

}  // namespace graphlens::onnx
