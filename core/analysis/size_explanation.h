#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/analysis/sizes.h"

namespace graphlens {

/// Why a node needs what it does of the sizes.
struct SizeExplanation {
  /// "Concat 'join' needs 'up' [1, 2*(height//2)] to match 'skip' [1, height]"
  std::string reason;
  /// The constant that holds the number in the condition, if one was found.
  std::optional<Note> origin;
  /// What to change in the model's source or its export.
  std::string_view cure;
};

SizeExplanation explain_requirement(const Analysis& analysis, const NodeRequirement& source);

/// "height=100, width=64"
std::string describe_sizes(const Sizes& sizes, const std::map<std::size_t, std::int64_t>& by_symbol);

}  // namespace graphlens
