#include "clients/cli/report/table.h"

#include <algorithm>

namespace graphlens::cli {
namespace {

/// A wider cell pushes the rest of its own row aside, and not every row's.
constexpr std::size_t widest_column = 72;

}  // namespace

void show_table(Terminal& out, std::string_view heading, const std::vector<Row>& rows,
                const std::vector<Style>& styles) {
  if (rows.empty()) return;
  if (!heading.empty()) out.line().line(heading, Style::bold);
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i]), widest_column));
  }
  for (const Row& row : rows) {
    std::size_t end = row.size();
    while (end > 0 && row[end - 1].empty()) --end;
    for (std::size_t i = 0; i < end; ++i) {
      if (widths[i] == 0) continue;
      out.write("  ").padded(row[i], i + 1 < end ? widths[i] : 0,
                             i < styles.size() ? styles[i] : Style::plain);
    }
    out.line();
  }
}

}  // namespace graphlens::cli
