#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/source_map.h"

namespace graphlens {

/// A text by lines and byte columns, counted as in a source map: a byte order mark is no part of line 1.
class TextFile {
 public:
  explicit TextFile(std::string bytes);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  /// The size of the byte order mark, or 0.
  [[nodiscard]] std::size_t start() const { return line_starts_.front(); }
  [[nodiscard]] std::string_view text() const { return std::string_view(bytes_).substr(start()); }

  /// What follows the last line break is a line too.
  [[nodiscard]] std::uint32_t line_count() const { return static_cast<std::uint32_t>(line_starts_.size()); }
  /// Without its line break. Empty if there is no such line.
  [[nodiscard]] std::string_view line(std::uint32_t number) const;
  [[nodiscard]] TextPosition end_of_line(std::uint32_t number) const;
  /// The one that the first line ends in.
  [[nodiscard]] std::string_view line_break() const;

  /// In `bytes`. A place past the end of its line is that end.
  [[nodiscard]] std::size_t offset_of(TextPosition position) const;
  [[nodiscard]] std::string_view slice(const TextRange& range) const;
  /// The rest of the position's line, on either side.
  [[nodiscard]] std::string_view before(TextPosition position) const;
  [[nodiscard]] std::string_view after(TextPosition position) const;

 private:
  std::string bytes_;
  std::vector<std::size_t> line_starts_;
};

struct Replacement {
  TextRange range;
  std::string text;
};

[[nodiscard]] inline bool is_known(const TextRange& range) { return range.begin.line != 0; }

/// A cursor just behind the last character counts as within.
[[nodiscard]] inline bool touches(const TextRange& range, TextPosition position) {
  return range.begin <= position && position <= range.end;
}

}  // namespace graphlens
