#pragma once

#include <cstdint>

#include "core/ir/dtype.h"

namespace graphlens::tensorflow {

/// A reference to a variable has its dtype's number plus this.
constexpr std::int64_t reference_offset = 100;

/// From a number of TensorFlow's DataType; a reference gives what it refers to. Unknown if it is no dtype.
DType dtype_of(std::int64_t number);
/// 0, which is DT_INVALID, for a dtype that TensorFlow lacks.
std::int32_t number_of(DType dtype);

}  // namespace graphlens::tensorflow
