#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"

namespace graphlens {

/// The diagnostics that a report sums up in one line, since one command removes all that they name: notes of
/// waste, and warnings of waste where there are many.
struct Waste {
  /// Each diagnostic of these codes is summed up. Empty if there is none.
  std::vector<Code> codes;
  /// "39 nodes that compute constants and 1 unused opset"
  std::string summary;
  /// The passes that remove it.
  std::vector<std::string_view> passes;
};

Waste sum_up_waste(std::span<const Diagnostic> diagnostics);

}  // namespace graphlens
