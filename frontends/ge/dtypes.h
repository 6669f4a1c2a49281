#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/dtype.h"

/// GE numbers its dtypes twice: one way in tensor descriptors, and another in its API, which attributes use.
/// A number or a name that is none gives `DType::unknown`; a dtype that GE lacks counts as undefined.
namespace graphlens::ge {

DType dtype_of_wire(std::int64_t number);
std::int64_t wire_number(DType dtype);

DType dtype_of_api(std::int64_t number);
std::int64_t api_number(DType dtype);

/// "DT_FLOAT"
std::string_view spelling_of(DType dtype);
DType dtype_spelt(std::string_view spelling);

}  // namespace graphlens::ge
