#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/ir/attribute.h"
#include "core/ir/dtype.h"

namespace graphlens::onnx {

/// From `TensorProto.DataType`; unknown for UNDEFINED and for numbers that are no dtype.
DType dtype_from_code(std::int64_t code);
std::int32_t code_of(DType dtype);
/// The dtypes' names in ONNX's text syntax, by their codes.
std::span<const std::string_view> dtype_keywords();

/// From `AttributeProto.AttributeType`; of kind `undefined` for numbers that are no type.
AttributeType attribute_type_from_code(std::int64_t code);
std::int32_t code_of(AttributeType type);

}  // namespace graphlens::onnx
