#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/json.h"

namespace graphlens::cli {

enum class Style : std::uint8_t { plain, bold, dim, error, warning, info, accent, added, removed, changed };

enum class ColorChoice : std::uint8_t { automatic, always, never };

/// Buffered output on which text stays text: whatever a model's names hold, it neither drives the terminal
/// nor reads as a command to a CI runner.
class Terminal {
 public:
  explicit Terminal(int descriptor);
  /// Without colour; `flush` appends to `page`.
  explicit Terminal(std::string& page) : page_(&page) {}
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void choose_color(ColorChoice choice);
  [[nodiscard]] bool is_interactive() const { return is_interactive_; }

  /// Control characters, line breaks too, are shown as "\xNN".
  Terminal& write(std::string_view text, Style style = Style::plain);
  /// `write`, and then the end of the line.
  Terminal& line(std::string_view text = {}, Style style = Style::plain);
  /// Text of many lines, each of which is ended.
  Terminal& lines(std::string_view text);
  /// `write`, and then spaces up to `width` columns.
  Terminal& padded(std::string_view text, std::size_t width, Style style = Style::plain);
  /// Indented, or on one line.
  void json(const Json& json, bool on_one_line = false);
  /// As it is. Never for text from a model.
  void verbatim(std::string_view bytes);

  /// Throws if the output cannot be written.
  void flush();

 private:
  std::string* page_ = nullptr;
  int descriptor_ = -1;
  bool is_interactive_ = false;
  bool has_color_ = false;
  bool line_is_blank_ = true;
  std::string buffer_;
};

/// How many columns `Terminal::write` takes for the text.
std::size_t width_of(std::string_view text);

}  // namespace graphlens::cli
