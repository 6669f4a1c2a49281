#include "core/ir/dtype.h"

#include <array>
#include <bit>
#include <utility>
#include <vector>

namespace graphlens {
namespace {

struct Traits {
  std::string_view name;
  unsigned bits;
};

constexpr std::array<Traits, dtype_count> traits{{
    {"?", 0},
    {"float32", 32},
    {"float64", 64},
    {"float16", 16},
    {"bfloat16", 16},
    {"float8_e4m3fn", 8},
    {"float8_e4m3fnuz", 8},
    {"float8_e5m2", 8},
    {"float8_e5m2fnuz", 8},
    {"float8_e8m0fnu", 8},
    {"float4_e2m1fn", 4},
    {"int2", 2},
    {"int4", 4},
    {"int8", 8},
    {"int16", 16},
    {"int32", 32},
    {"int64", 64},
    {"uint2", 2},
    {"uint4", 4},
    {"uint8", 8},
    {"uint16", 16},
    {"uint32", 32},
    {"uint64", 64},
    {"bool", 8},
    {"string", 0},
    {"complex64", 64},
    {"complex128", 128},
    {"complex32", 32},
    {"qint8", 8},
    {"qint16", 16},
    {"qint32", 32},
    {"quint8", 8},
    {"quint16", 16},
    {"uint1", 1},
    {"float8_e4m3b11fnuz", 8},
    {"float6_e3m2fn", 6},
    {"float6_e2m3fn", 6},
    {"float4_e1m2", 4},
    {"hifloat8", 8},
    {"hifloat4", 4},
    {"dual", 0},
    {"dual_sub_int8", 8},
    {"dual_sub_uint8", 8},
    {"string_ref", 0},
    {"resource", 0},
    {"variant", 0},
}};

}  // namespace

std::string_view name_of(DType dtype) { return traits[std::to_underlying(dtype)].name; }

unsigned bits_of(DType dtype) { return traits[std::to_underlying(dtype)].bits; }

DType storage_of(DType dtype) {
  constexpr std::array stored{DType::int8, DType::int16, DType::int32, DType::uint8, DType::uint16};
  return is_quantized(dtype) ? stored[std::to_underlying(dtype) - std::to_underlying(DType::qint8)] : dtype;
}

std::optional<DType> dtype_named(std::string_view name) {
  for (unsigned i = 1; i < dtype_count; ++i) {
    if (traits[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

DType DTypeSet::only() const {
  return std::has_single_bit(bits_) ? static_cast<DType>(std::countr_zero(bits_)) : DType::unknown;
}

std::string format_as(DTypeSet dtypes) {
  std::vector<std::string_view> names;
  for (unsigned i = 1; i < dtype_count; ++i) {
    if (dtypes.contains(static_cast<DType>(i))) names.push_back(traits[i].name);
  }
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

}  // namespace graphlens
