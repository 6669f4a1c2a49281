#include "clients/cli/terminal.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "os/descriptor.h"
#include "os/process.h"
#include "protocol/escape.h"

namespace graphlens::cli {
namespace {

std::string_view sequence_for(Style style) {
  switch (style) {
    case Style::plain: return "";
    case Style::bold: return "\x1b[1m";
    case Style::dim: return "\x1b[2m";
    case Style::error: return "\x1b[1;31m";
    case Style::warning: return "\x1b[1;33m";
    case Style::info: return "\x1b[1;36m";
    case Style::accent: return "\x1b[1;34m";
    case Style::added: return "\x1b[32m";
    case Style::removed: return "\x1b[31m";
    case Style::changed: return "\x1b[33m";
  }
  return "";
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  if (!text.contains(from)) return;
  std::string replaced;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = replaced.append(text, done);
}

// CI runners take this for the start of a command wherever it stands, and "::" where it starts a line.
constexpr std::string_view runner_command = "##[";

std::string displayed(std::string_view text) {
  std::string shown = escape_unprintable(text);
  replace_all(shown, runner_command, R"(##\x5b)");
  return shown;
}

/// Where the text starts for a CI runner, which also skips Unicode's other spaces.
std::size_t after_spaces(std::string_view text) {
  constexpr auto spaces = std::to_array<std::string_view>(
      {" ", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
       "\u2007", "\u2008", "\u2009", "\u200a", "\u202f", "\u205f", "\u3000"});
  for (std::size_t at = 0;;) {
    const auto space = std::ranges::find_if(
        spaces, [&](std::string_view each) { return text.substr(at).starts_with(each); });
    if (space == spaces.end()) return at;
    at += space->size();
  }
}

/// Whether a runner's command would come of putting the two together.
bool completes_command(std::string_view before, std::string_view after) {
  return (before.ends_with("##") && after.starts_with('[')) ||
         (before.ends_with('#') && after.starts_with("#["));
}

/// JSON leaves the controls from U+0080 to U+009F as they are, and some terminals obey them.
void escape_high_controls(std::string& json) {
  if (!json.contains('\xc2')) return;
  constexpr std::string_view digits = "0123456789abcdef";
  for (unsigned code = 0x80; code < 0xa0; ++code) {
    replace_all(json, std::string{'\xc2', static_cast<char>(code)},
                std::string("\\u00") + digits[code / 16] + digits[code % 16]);
  }
}

}  // namespace

Terminal::Terminal(int descriptor)
    : descriptor_(descriptor), is_interactive_(is_terminal(descriptor) && environment("TERM") != "dumb") {
  choose_color(ColorChoice::automatic);
}

void Terminal::choose_color(ColorChoice choice) {
  has_color_ = choice == ColorChoice::always ||
               (choice == ColorChoice::automatic && is_interactive_ && environment("NO_COLOR").empty());
}

Terminal& Terminal::write(std::string_view text, Style style) {
  std::string shown = displayed(text);
  if (const std::size_t first = line_is_blank_ ? after_spaces(shown) : shown.size(); first < shown.size()) {
    line_is_blank_ = false;
    // After a lone colon, the next text may bring the second.
    if (const std::string start = shown.substr(first, 2); start == "::" || start == ":")
      shown.replace(first, 1, R"(\x3a)");
  }
  if (completes_command(buffer_, shown)) shown.replace(shown.find('['), 1, R"(\x5b)");
  const bool is_styled = has_color_ && style != Style::plain && !shown.empty();
  if (is_styled) buffer_ += sequence_for(style);
  buffer_ += shown;
  if (is_styled) buffer_ += "\x1b[0m";
  return *this;
}

Terminal& Terminal::line(std::string_view text, Style style) {
  write(text, style);
  verbatim("\n");
  line_is_blank_ = true;
  return *this;
}

Terminal& Terminal::lines(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const auto part : std::views::split(text, '\n')) line(std::string_view(part));
  return *this;
}

Terminal& Terminal::padded(std::string_view text, std::size_t width, Style style) {
  write(text, style);
  buffer_.append(width - std::min(width, width_of(text)), ' ');
  return *this;
}

void Terminal::json(const Json& json, bool on_one_line) {
  std::string text = serialize(json, on_one_line ? -1 : 2);
  replace_all(text, runner_command, R"(##\u005b)");
  escape_high_controls(text);
  verbatim(text);
  line();
}

void Terminal::verbatim(std::string_view bytes) {
  constexpr std::size_t capacity = 64UZ << 10U;
  buffer_ += bytes;
  if (buffer_.size() >= capacity) flush();
}

void Terminal::flush() {
  const std::string pending = std::exchange(buffer_, {});
  if (page_ != nullptr) {
    *page_ += pending;
  } else if (!write_all(descriptor_, pending)) {
    throw_errno("cannot write the output");
  }
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char character : displayed(text)) {
    // By the first byte alone: U+3000 to U+DFFF (CJK and Hangul) and emoji take two columns.
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x80 || byte >= 0xc0) ++width;
    if ((byte >= 0xe3 && byte <= 0xed) || byte >= 0xf0) ++width;
  }
  return width;
}

}  // namespace graphlens::cli
