#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

enum class ScalePlace : std::uint8_t {
  /// Small ones, which cost nothing to read.
  memory,
  file,
};

/// A `quantization` warning for each scale of a quantized op that cannot be right, at its first reader.
/// Throws `Cancelled` and `FileChanged`.
std::vector<Diagnostic> find_broken_scales(const Analysis& analysis, ScalePlace place, const Task& task);

}  // namespace graphlens
