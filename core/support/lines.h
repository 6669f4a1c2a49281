#pragma once

#include <cstddef>
#include <string_view>

namespace graphlens {

/// Whether the byte is the last of a line break. As in LSP, those are "\n", "\r\n" and "\r".
constexpr bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
}

/// Without the byte order mark that some editors put at the start of UTF-8.
constexpr std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

}  // namespace graphlens
