#pragma once

#include <cstdint>

namespace graphlens {

/// The sizes `first`, `first + step` and so on, up to `last`.
struct SizeSteps {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;

  bool operator==(const SizeSteps&) const = default;
};

}  // namespace graphlens
