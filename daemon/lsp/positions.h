#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace graphlens::lsp {

/// What `Position::character` counts.
enum class Encoding : std::uint8_t { utf8, utf16 };

/// Both count from 0.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
};

struct Range {
  Position start;
  Position end;
};

std::uint32_t units_in(std::string_view text, Encoding encoding);
/// The size of the whole characters among a line's first `units`.
std::size_t bytes_in(std::string_view line, std::uint32_t units, Encoding encoding);

}  // namespace graphlens::lsp
