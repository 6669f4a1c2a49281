#include "frontends/onnx/dtypes.h"

#include <algorithm>
#include <array>
#include <utility>

namespace graphlens::onnx {
namespace {

constexpr auto by_code = [] {
  using enum DType;
  return std::array{
      unknown,      float32,    uint8,         int8,           uint16,          int16,       int32,
      int64,        string,     boolean,       float16,        float64,         uint32,      uint64,
      complex64,    complex128, bfloat16,      float8_e4m3fn,  float8_e4m3fnuz, float8_e5m2, float8_e5m2fnuz,
      uint4,        int4,       float4_e2m1fn, float8_e8m0fnu, uint2,           int2,        float6_e2m3fn,
      float6_e3m2fn};
}();

constexpr auto keywords_by_code = std::to_array<std::string_view>(
    {"undefined",      "float",      "uint8",          "int8",       "uint16",    "int16",
     "int32",          "int64",      "string",         "bool",       "float16",   "double",
     "uint32",         "uint64",     "complex64",      "complex128", "bfloat16",  "float8e4m3fn",
     "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",      "int4",      "float4e2m1",
     "float8e8m0",     "uint2",      "int2",           "float6e2m3", "float6e3m2"});
static_assert(keywords_by_code.size() == by_code.size());

using Kind = AttributeKind;

constexpr auto attribute_types_by_code = std::to_array<AttributeType>({
    {Kind::undefined},
    {Kind::real},
    {Kind::integer},
    {Kind::string},
    {Kind::tensor},
    {Kind::graph},
    {Kind::real, true},
    {Kind::integer, true},
    {Kind::string, true},
    {Kind::tensor, true},
    {Kind::graph, true},
    {Kind::sparse_tensor},
    {Kind::sparse_tensor, true},
    {Kind::type},
    {Kind::type, true},
});

template <class T, std::size_t size>
T entry_at(const std::array<T, size>& table, std::int64_t code) {
  return table[code >= 0 && std::cmp_less(code, size) ? static_cast<std::size_t>(code) : 0];
}

template <class T, std::size_t size>
std::int32_t position_in(const std::array<T, size>& table, T entry) {
  const auto* const found = std::ranges::find(table, entry);
  return found == table.end() ? 0 : static_cast<std::int32_t>(found - table.begin());
}

}  // namespace

DType dtype_from_code(std::int64_t code) { return entry_at(by_code, code); }

std::int32_t code_of(DType dtype) { return position_in(by_code, dtype); }

std::span<const std::string_view> dtype_keywords() { return keywords_by_code; }

AttributeType attribute_type_from_code(std::int64_t code) { return entry_at(attribute_types_by_code, code); }

std::int32_t code_of(AttributeType type) { return position_in(attribute_types_by_code, type); }

}  // namespace graphlens::onnx
