#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/text/text_view.h"

namespace graphlens::diff {

enum class LineState : std::uint8_t {
  same,
  /// It differs in names alone.
  renamed,
  different,
  /// It differs in something that the line does not show.
  different_invisibly,
};

/// What a line of the new model's text view was in the old one.
struct LineOrigin {
  /// 0 for a line that was added.
  std::uint32_t number = 0;
  LineState state = LineState::same;
};

/// By the line's number; entry 0 is unused.
using Alignment = std::vector<LineOrigin>;

/// The numbers of the fewest lines without which the rest are in their old order.
std::vector<std::uint32_t> moved_lines(const Alignment& alignment);

/// Renders only the lines that it shows. Context, and a line that is just `renamed`, reads as in the new
/// view. Also gives the number of lines past `most_lines`, which are left out.
std::pair<std::string, std::size_t> unified_diff(const TextView& before, const TextView& after,
                                                 const Alignment& alignment, std::size_t most_lines);

}  // namespace graphlens::diff
