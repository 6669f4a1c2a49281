#include "clients/cli/report/paragraph.h"

#include <ranges>
#include <string>

namespace graphlens::cli {

void show_paragraph(Terminal& out, std::string_view text, std::string_view label) {
  constexpr std::size_t page_width = 80;
  const std::size_t indent = label.size();
  std::string line;
  const auto flush = [&] {
    out.padded(label, indent, Style::dim).line(line);
    label = {};
    line.clear();
  };
  for (const auto part : std::views::split(text, ' ')) {
    const std::string_view word(part);
    if (!line.empty() && indent + line.size() + 1 + word.size() > page_width) flush();
    line.append(line.empty() ? "" : " ").append(word);
  }
  if (!line.empty()) flush();
}

}  // namespace graphlens::cli
