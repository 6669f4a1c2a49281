#pragma once

#include <cstdint>

#include "core/analysis/analysis.h"
#include "core/policy/target.h"

namespace graphlens {

/// What a target makes of one of the analysis's own diagnostics. Ordered from harshest to mildest.
enum class Leniency : std::uint8_t {
  none,
  /// An error that the target is known to put up with.
  tolerated,
  /// No fault at all under this target.
  no_fault,
};

Leniency leniency_of(const Analysis& analysis, const Target& target, const Diagnostic& diagnostic);

}  // namespace graphlens
