#include "frontends/protobuf/line_table.h"

#include <algorithm>
#include <iterator>

namespace graphlens::proto {

LineTable::LineTable(std::string_view text) {
  constexpr std::uint32_t tab_width = 8;
  std::uint32_t width = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') {
      line_starts_.push_back(i + 1);
      width = 0;
    } else if (text[i] == '\t') {
      width += tab_width - width % tab_width;
      const TextPosition after = position_of(i + 1);
      tab_stops_.push_back({.displayed = {after.line, width + 1}, .byte_column = after.column});
    } else {
      ++width;
    }
  }
}

TextPosition LineTable::position_of(std::size_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {static_cast<std::uint32_t>(next_line - line_starts_.begin()),
          static_cast<std::uint32_t>(offset - *std::prev(next_line) + 1)};
}

TextPosition LineTable::position_of_display_column(int line, int column) const {
  if (line < 0) return {};
  const TextPosition displayed{static_cast<std::uint32_t>(line) + 1, static_cast<std::uint32_t>(column) + 1};
  const auto next_stop = std::ranges::upper_bound(tab_stops_, displayed, {}, &TabStop::displayed);
  if (next_stop == tab_stops_.begin()) return displayed;
  const TabStop& stop = *std::prev(next_stop);
  if (stop.displayed.line != displayed.line) return displayed;
  return {displayed.line, stop.byte_column + displayed.column - stop.displayed.column};
}

}  // namespace graphlens::proto
