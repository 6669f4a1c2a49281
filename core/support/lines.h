#pragma once

#include <cstddef>
#include <string_view>

namespace graphlens {

/// Whether the byte is the last of a line break. As in LSP, those are "\n", "\r\n" and "\r".
constexpr bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
}

}  // namespace graphlens
