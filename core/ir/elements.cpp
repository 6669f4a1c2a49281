#include "core/ir/elements.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace graphlens {
namespace {

static_assert(std::endian::native == std::endian::little, "raw tensor data is read in place");

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
T load(std::string_view raw, std::size_t index) {
  T value;
  std::memcpy(&value, raw.data() + (index * sizeof(T)), sizeof(T));
  return value;
}

std::uint64_t bits_at(std::string_view raw, unsigned width, std::size_t index) {
  switch (width) {
    case 64: return load<std::uint64_t>(raw, index);
    case 32: return load<std::uint32_t>(raw, index);
    case 16: return load<std::uint16_t>(raw, index);
    default:
      return (unsigned{load<std::uint8_t>(raw, index * width / 8)} >> (index * width % 8)) &
             ((1U << width) - 1);
  }
}

/// Which bit patterns of a small float are not finite numbers.
enum class Specials : std::uint8_t { ieee, all_ones_is_nan, negative_zero_is_nan, none };

struct FloatFormat {
  unsigned exponent_bits;
  unsigned mantissa_bits;
  int bias;
  Specials specials;
};

double decode(std::uint64_t bits, FloatFormat format) {
  const std::uint64_t mantissa_mask = (std::uint64_t{1} << format.mantissa_bits) - 1;
  const std::uint64_t exponent_mask = (std::uint64_t{1} << format.exponent_bits) - 1;
  const std::uint64_t mantissa = bits & mantissa_mask;
  const std::uint64_t exponent = (bits >> format.mantissa_bits) & exponent_mask;
  const double sign = (bits >> (format.mantissa_bits + format.exponent_bits)) != 0 ? -1 : 1;

  if (format.specials == Specials::ieee && exponent == exponent_mask) {
    return mantissa == 0 ? sign * std::numeric_limits<double>::infinity() : not_a_number;
  }
  if (format.specials == Specials::all_ones_is_nan && exponent == exponent_mask &&
      mantissa == mantissa_mask) {
    return not_a_number;
  }
  if (format.specials == Specials::negative_zero_is_nan && sign < 0 && exponent == 0 && mantissa == 0) {
    return not_a_number;
  }
  const std::uint64_t significand = exponent == 0 ? mantissa : mantissa + mantissa_mask + 1;
  const int scale =
      static_cast<int>(exponent == 0 ? 1 : exponent) - format.bias - static_cast<int>(format.mantissa_bits);
  return sign * std::ldexp(static_cast<double>(significand), scale);
}

}  // namespace

std::int64_t integer_at(std::string_view raw, DType dtype, std::size_t index) {
  const unsigned width = bits_of(dtype);
  const std::uint64_t bits = bits_at(raw, width, index);
  if (dtype == DType::boolean) return bits != 0 ? 1 : 0;
  if (!is_signed_integer(storage_of(dtype))) return static_cast<std::int64_t>(bits);
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  return static_cast<std::int64_t>((bits ^ sign) - sign);
}

std::string pack_six_bits(std::string_view codes) {
  std::string raw;
  unsigned pending = 0;
  unsigned width = 0;
  for (const char code : codes) {
    pending |= (static_cast<std::uint8_t>(code) & 0x3fU) << width;
    for (width += 6; width >= 8; width -= 8, pending >>= 8U) raw.push_back(static_cast<char>(pending));
  }
  if (width > 0) raw.push_back(static_cast<char>(pending));
  return raw;
}

double real_at(std::string_view raw, DType dtype, std::size_t index) {
  const std::uint64_t bits = bits_at(raw, bits_of(dtype), index);
  switch (dtype) {
    case DType::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case DType::float64: return std::bit_cast<double>(bits);
    case DType::bfloat16: return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U));
    case DType::float16: return decode(bits, {5, 10, 15, Specials::ieee});
    case DType::float8_e4m3fn: return decode(bits, {4, 3, 7, Specials::all_ones_is_nan});
    case DType::float8_e4m3fnuz: return decode(bits, {4, 3, 8, Specials::negative_zero_is_nan});
    case DType::float8_e5m2: return decode(bits, {5, 2, 15, Specials::ieee});
    case DType::float8_e5m2fnuz: return decode(bits, {5, 2, 16, Specials::negative_zero_is_nan});
    case DType::float8_e4m3b11fnuz: return decode(bits, {4, 3, 11, Specials::negative_zero_is_nan});
    case DType::float4_e2m1fn: return decode(bits, {2, 1, 1, Specials::none});
    case DType::float8_e8m0fnu:
      return bits == 0xff ? not_a_number : std::ldexp(1.0, static_cast<int>(bits) - 127);
    case DType::uint64: return static_cast<double>(bits);
    default: return static_cast<double>(integer_at(raw, dtype, index));
  }
}

}  // namespace graphlens
