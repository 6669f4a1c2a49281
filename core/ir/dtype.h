#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace graphlens {

// The table in dtype.cpp has the same order.
enum class DType : std::uint8_t {
  unknown,
  float32,
  float64,
  float16,
  bfloat16,
  float8_e4m3fn,
  float8_e4m3fnuz,
  float8_e5m2,
  float8_e5m2fnuz,
  float8_e8m0fnu,
  float4_e2m1fn,
  int2,
  int4,
  int8,
  int16,
  int32,
  int64,
  uint2,
  uint4,
  uint8,
  uint16,
  uint32,
  uint64,
  boolean,
  string,
  complex64,
  complex128,
  // The rest are stored and checked, but their elements are never computed with.
  complex32,
  qint8,
  qint16,
  qint32,
  quint8,
  quint16,
  uint1,
  float8_e4m3b11fnuz,
  float6_e3m2fn,
  float6_e2m3fn,
  float4_e1m2,
  hifloat8,
  hifloat4,
  dual,
  dual_sub_int8,
  dual_sub_uint8,
  string_ref,
  resource,
  variant,
};

constexpr unsigned dtype_count = static_cast<unsigned>(DType::variant) + 1;
/// Those that every format has, or could have.
constexpr unsigned common_dtype_count = static_cast<unsigned>(DType::complex128) + 1;

/// NumPy's name (ml_dtypes' for the narrow types); "?" if unknown.
std::string_view name_of(DType dtype);
std::optional<DType> dtype_named(std::string_view name);
/// The width of one element; 0 for strings, handles and unknown.
unsigned bits_of(DType dtype);

constexpr bool is_float(DType dtype) { return dtype >= DType::float32 && dtype <= DType::float4_e2m1fn; }
constexpr bool is_signed_integer(DType dtype) { return dtype >= DType::int2 && dtype <= DType::int64; }
constexpr bool is_integer(DType dtype) { return dtype >= DType::int2 && dtype <= DType::uint64; }

constexpr bool is_quantized(DType dtype) { return dtype >= DType::qint8 && dtype <= DType::quint16; }
constexpr bool is_complex(DType dtype) { return dtype >= DType::complex64 && dtype <= DType::complex32; }
/// The integer type that a quantized one is stored as; any other type itself.
DType storage_of(DType dtype);

inline std::string_view format_as(DType dtype) { return name_of(dtype); }

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) insert(dtype);
  }

  constexpr void insert(DType dtype) { bits_ |= bit(dtype); }
  [[nodiscard]] constexpr bool contains(DType dtype) const { return (bits_ & bit(dtype)) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  /// The one member, or unknown if there are none or several.
  [[nodiscard]] DType only() const;
  bool operator==(const DTypeSet&) const = default;

 private:
  static constexpr std::uint64_t bit(DType dtype) { return std::uint64_t{1} << static_cast<unsigned>(dtype); }
  std::uint64_t bits_ = 0;
};

/// "float32, float16 or int64"
std::string format_as(DTypeSet dtypes);

}  // namespace graphlens
