#include "frontends/tensorflow/dtypes.h"

#include <algorithm>
#include <array>

namespace graphlens::tensorflow {
namespace {

constexpr auto dtype_by_number = [] {
  using enum DType;
  return std::array{
      unknown,         float32,   float64, int32,       uint8,         int16,           int8,
      string,          complex64, int64,   boolean,     qint8,         quint8,          qint32,
      bfloat16,        qint16,    quint16, uint16,      complex128,    float16,         resource,
      variant,         uint32,    uint64,  float8_e5m2, float8_e4m3fn, float8_e4m3fnuz, float8_e4m3b11fnuz,
      float8_e5m2fnuz, int4,      uint4,   int2,        uint2,         float4_e2m1fn};
}();

}  // namespace

DType dtype_of(std::int64_t number) {
  if (number > reference_offset) number -= reference_offset;
  const bool is_listed = number >= 0 && number < std::ssize(dtype_by_number);
  return is_listed ? dtype_by_number[static_cast<std::size_t>(number)] : DType::unknown;
}

std::int32_t number_of(DType dtype) {
  const auto* const found = std::ranges::find(dtype_by_number, dtype);
  return found != dtype_by_number.end() ? static_cast<std::int32_t>(found - dtype_by_number.begin()) : 0;
}

}  // namespace graphlens::tensorflow
