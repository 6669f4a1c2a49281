#include "frontends/ge/dtypes.h"

#include <algorithm>
#include <array>
#include <utility>

namespace graphlens::ge {
namespace {

struct Numbering {
  DType dtype;
  std::int64_t api;
  std::string_view spelling;
};

// A row's position is its number in descriptors.
constexpr auto numberings = std::to_array<Numbering>({
    {DType::unknown, 28, "DT_UNDEFINED"},
    {DType::float32, 0, "DT_FLOAT"},
    {DType::float16, 1, "DT_FLOAT16"},
    {DType::int8, 2, "DT_INT8"},
    {DType::uint8, 4, "DT_UINT8"},
    {DType::int16, 6, "DT_INT16"},
    {DType::uint16, 7, "DT_UINT16"},
    {DType::int32, 3, "DT_INT32"},
    {DType::int64, 9, "DT_INT64"},
    {DType::uint32, 8, "DT_UINT32"},
    {DType::uint64, 10, "DT_UINT64"},
    {DType::boolean, 12, "DT_BOOL"},
    {DType::float64, 11, "DT_DOUBLE"},
    {DType::string, 13, "DT_STRING"},
    {DType::dual_sub_int8, 14, "DT_DUAL_SUB_INT8"},
    {DType::dual_sub_uint8, 15, "DT_DUAL_SUB_UINT8"},
    {DType::complex64, 16, "DT_COMPLEX64"},
    {DType::complex128, 17, "DT_COMPLEX128"},
    {DType::qint8, 18, "DT_QINT8"},
    {DType::qint16, 19, "DT_QINT16"},
    {DType::qint32, 20, "DT_QINT32"},
    {DType::quint8, 21, "DT_QUINT8"},
    {DType::quint16, 22, "DT_QUINT16"},
    {DType::resource, 23, "DT_RESOURCE"},
    {DType::string_ref, 24, "DT_STRING_REF"},
    {DType::dual, 25, "DT_DUAL"},
    {DType::variant, 26, "DT_VARIANT"},
    {DType::bfloat16, 27, "DT_BF16"},
    {DType::int4, 29, "DT_INT4"},
    {DType::uint1, 30, "DT_UINT1"},
    {DType::int2, 31, "DT_INT2"},
    {DType::uint2, 32, "DT_UINT2"},
    {DType::complex32, 33, "DT_COMPLEX32"},
    {DType::hifloat8, 34, "DT_HIFLOAT8"},
    {DType::float8_e5m2, 35, "DT_FLOAT8_E5M2"},
    {DType::float8_e4m3fn, 36, "DT_FLOAT8_E4M3FN"},
    {DType::float8_e8m0fnu, 37, "DT_FLOAT8_E8M0"},
    {DType::float6_e3m2fn, 38, "DT_FLOAT6_E3M2"},
    {DType::float6_e2m3fn, 39, "DT_FLOAT6_E2M3"},
    {DType::float4_e2m1fn, 40, "DT_FLOAT4_E2M1"},
    {DType::float4_e1m2, 41, "DT_FLOAT4_E1M2"},
    {DType::hifloat4, 42, "DT_HIFLOAT4"},
});

template <class Key>
const Numbering& numbering_with(Key Numbering::* member, Key key) {
  const auto* found = std::ranges::find(numberings, key, member);
  return found != numberings.end() ? *found : numberings.front();
}

}  // namespace

DType dtype_of_wire(std::int64_t number) {
  return number >= 0 && number < std::ssize(numberings) ? numberings[number].dtype : DType::unknown;
}

std::int64_t wire_number(DType dtype) {
  return &numbering_with(&Numbering::dtype, dtype) - numberings.data();
}

DType dtype_of_api(std::int64_t number) { return numbering_with(&Numbering::api, number).dtype; }

std::int64_t api_number(DType dtype) { return numbering_with(&Numbering::dtype, dtype).api; }

std::string_view spelling_of(DType dtype) { return numbering_with(&Numbering::dtype, dtype).spelling; }

DType dtype_spelt(std::string_view spelling) {
  // The API's own table has another name for this one than the files' schema.
  return spelling == "DT_BFLOAT16" ? DType::bfloat16 : numbering_with(&Numbering::spelling, spelling).dtype;
}

}  // namespace graphlens::ge
