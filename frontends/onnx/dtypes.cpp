#include "frontends/onnx/dtypes.h"

#include <algorithm>
#include <array>
#include <utility>

namespace graphlens::onnx {
namespace {

using enum DType;

constexpr std::array by_code{unknown, float32, uint8, int8, uint16, int16, int32, int64, string, boolean, float16,
    float64, uint32, uint64, complex64, complex128, bfloat16, float8_e4m3fn, float8_e4m3fnuz, float8_e5m2,
    float8_e5m2fnuz, uint4, int4, float4_e2m1fn, float8_e8m0fnu, uint2, int2};

}  // namespace

DType dtype_from_code(std::int64_t code) {
  return code >= 0 && std::cmp_less(code, by_code.size()) ? by_code[static_cast<std::size_t>(code)] : unknown;
}

std::int32_t code_of(DType dtype) {
  const auto* const found = std::ranges::find(by_code, dtype);
  return found == by_code.end() ? 0 : static_cast<std::int32_t>(found - by_code.begin());
}

}  // namespace graphlens::onnx
