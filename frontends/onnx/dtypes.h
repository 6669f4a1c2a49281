#pragma once

#include <cstdint>

#include "core/ir/dtype.h"

namespace graphlens::onnx {

/// From `TensorProto.DataType`; unknown for UNDEFINED and for numbers that are no dtype.
DType dtype_from_code(std::int64_t code);
std::int32_t code_of(DType dtype);

}  // namespace graphlens::onnx
