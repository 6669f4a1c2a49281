#include "frontends/protobuf/line_table.h"

#include <algorithm>
#include <iterator>

#include "core/support/lines.h"

namespace graphlens::proto {

LineTable::LineTable(std::string_view text) {
  constexpr std::uint32_t tab_width = 8;
  TextPosition displayed{1, 1};
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    displayed.column += byte == '\t' ? tab_width - (displayed.column - 1) % tab_width : 1;
    if (byte == '\n') displayed = {displayed.line + 1, 1};
    const bool is_break = ends_line(text, i);
    if (is_break) line_starts_.push_back(i + 1);
    if (byte == '\t' || (is_break && line_starts_.size() != displayed.line))
      stops_.push_back({displayed, position_of(i + 1)});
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
  const Stop& stop = *std::prev(std::ranges::upper_bound(stops_, displayed, {}, &Stop::displayed));
  if (stop.displayed.line != displayed.line) return displayed;
  return {stop.actual.line, stop.actual.column + displayed.column - stop.displayed.column};
}

}  // namespace graphlens::proto
