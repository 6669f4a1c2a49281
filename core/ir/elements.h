#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/ir/dtype.h"

namespace graphlens {

/// Element `index` of raw data of an integer or boolean dtype. A uint64 past 2^63 wraps.
std::int64_t integer_at(std::string_view raw, DType dtype, std::size_t index);

/// Element `index` of raw data of any dtype but string and complex.
double real_at(std::string_view raw, DType dtype, std::size_t index);

/// The raw form of 6-bit elements that are given one to a byte.
std::string pack_six_bits(std::string_view codes);

/// Whether raw data of this dtype can be read as numbers.
constexpr bool has_readable_elements(DType dtype) {
  return dtype != DType::unknown && dtype != DType::string && dtype <= DType::float8_e4m3b11fnuz;
}

}  // namespace graphlens
