#pragma once

#include <cstdint>
#include <string_view>

namespace graphlens {

std::uint64_t hash_bytes(std::string_view bytes);

/// Folds `value` into `seed`; the order of values matters.
constexpr std::uint64_t hash_mix(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t mixed = (seed ^ (value + 0x9e3779b97f4a7c15ULL)) * 0xff51afd7ed558ccdULL;
  return mixed ^ (mixed >> 32U);
}

}  // namespace graphlens
