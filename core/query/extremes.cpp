#include "core/query/extremes.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/ir/elements.h"

namespace graphlens {
namespace {

/// Halfway from float16's greatest, 65504, to the next power of two: from here on, rounding gives infinity.
constexpr double float16_limit = 65520;
constexpr std::size_t block_bytes = 1024;

void scan_each(Extremes& found, std::string_view raw, DType dtype) {
  const std::size_t count = raw.size() / (bits_of(dtype) / 8);
  for (std::size_t i = 0; i < count; ++i) {
    const double value = real_at(raw, dtype, i);
    // These are exponents that scale other tensors, and are never converted.
    const bool is_scale = dtype == DType::float8_e8m0fnu && !std::isnan(value);
    if (std::abs(value) < float16_limit || is_scale) {
      found.has_ordinary |= value != 0;
      continue;
    }
    Tally* tally = std::isinf(value) ? &found.infinities : &found.overflows;
    if (std::isnan(value)) tally = &found.nans;
    if (tally->count++ == 0) *tally = {.count = 1, .first = found.elements + i, .value = value};
    found.has_positive |= value > 0;
  }
  found.elements += count;
}

/// Passes over blocks in which no element `is_suspect`. The inner loop has a fixed length and no branch, so
/// that it is vectorised.
template <class Bits, class Test>
void scan_blocks(Extremes& found, std::string_view raw, DType dtype, Test is_suspect) {
  constexpr Bits magnitude = std::numeric_limits<Bits>::max() >> 1U;
  for (; raw.size() >= block_bytes; raw.remove_prefix(block_bytes)) {
    Bits suspects = 0;
    Bits seen = 0;
    for (std::size_t i = 0; i < block_bytes / sizeof(Bits); ++i) {
      Bits bits = 0;
      std::memcpy(&bits, raw.data() + (i * sizeof(Bits)), sizeof(Bits));
      suspects |= static_cast<Bits>(is_suspect(bits));
      seen |= bits;
    }
    if (suspects != 0) {
      scan_each(found, raw.substr(0, block_bytes), dtype);
    } else {
      found.has_ordinary |= (seen & magnitude) != 0;
      found.elements += block_bytes / sizeof(Bits);
    }
  }
  scan_each(found, raw, dtype);
}

/// Without its sign, a float's bits are ordered as its magnitude is, with infinity and NaN on top.
template <class Bits>
void scan_from(Extremes& found, std::string_view raw, DType dtype, Bits least_extreme) {
  constexpr Bits magnitude = std::numeric_limits<Bits>::max() >> 1U;
  scan_blocks<Bits>(found, raw, dtype, [=](Bits bits) { return Bits(bits & magnitude) >= least_extreme; });
}

}  // namespace

void Extremes::scan(std::string_view raw, DType dtype) {
  constexpr auto float32_bits = std::bit_cast<std::uint32_t>(static_cast<float>(float16_limit));
  switch (dtype) {
    case DType::float32: scan_from(*this, raw, dtype, float32_bits); break;
    case DType::float64: scan_from(*this, raw, dtype, std::bit_cast<std::uint64_t>(float16_limit)); break;
    case DType::bfloat16: scan_from<std::uint16_t>(*this, raw, dtype, float32_bits >> 16U); break;
    case DType::float16: scan_from<std::uint16_t>(*this, raw, dtype, 0x7c00); break;
    case DType::float8_e5m2: scan_from<std::uint8_t>(*this, raw, dtype, 0x7c); break;
    case DType::float8_e4m3fnuz:
    case DType::float8_e5m2fnuz:
      scan_blocks<std::uint8_t>(*this, raw, dtype, [](std::uint8_t bits) { return bits == 0x80; });
      break;
    case DType::float8_e8m0fnu:
      scan_blocks<std::uint8_t>(*this, raw, dtype, [](std::uint8_t bits) { return bits == 0xff; });
      break;
    default: scan_from<std::uint8_t>(*this, raw, dtype, 0x7f);
  }
}

}  // namespace graphlens
