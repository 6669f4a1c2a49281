#pragma once

#include <cstdint>

#include "core/ir/attribute.h"
#include "core/ir/dtype.h"

namespace graphlens::onnx {

/// From `TensorProto.DataType`; unknown for UNDEFINED and for numbers that are no dtype.
DType dtype_from_code(std::int64_t code);
std::int32_t code_of(DType dtype);

/// From `AttributeProto.AttributeType`; of kind `undefined` for numbers that are no type.
AttributeType attribute_type_from_code(std::int64_t code);
std::int32_t code_of(AttributeType type);

}  // namespace graphlens::onnx
