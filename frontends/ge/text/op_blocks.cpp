#include "frontends/ge/text/op_blocks.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/support/lines.h"

namespace graphlens::ge {
namespace {

/// Where the string that starts at `quote` ends, or else just before the end of its line.
std::size_t end_of_string(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  for (; at < text.size() && text[at] != text[quote]; ++at) {
    if (text[at] == '\n') return at - 1;
    if (text[at] == '\\' && at + 1 < text.size() && text[at + 1] != '\n') ++at;
  }
  return at;
}

/// Where `field` starts, if it is the last word of `line`.
std::optional<std::size_t> start_of_field(std::string_view line, std::string_view field) {
  line = line.substr(0, line.find_last_not_of(" \t:") + 1);
  if (!line.ends_with(field)) return std::nullopt;
  line.remove_suffix(field.size());
  const bool is_whole = line.empty() || std::isspace(static_cast<unsigned char>(line.back())) != 0;
  return is_whole ? std::optional(line.size()) : std::nullopt;
}

}  // namespace

OpBlocks find_op_blocks(std::string_view text, std::string_view field) {
  OpBlocks found;
  std::size_t depth = 0;
  std::uint32_t line = 1;
  std::size_t line_start = 0;
  // Of the block that is open.
  std::optional<std::size_t> start;
  TextPosition begin;
  for (std::size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
      case '\r':
      case '\n':
        if (ends_line(text, at)) ++line, line_start = at + 1;
        break;
      case '#': at = std::min(text.find_first_of("\r\n", at), text.size()) - 1; break;
      case '"':
      case '\'': at = end_of_string(text, at); break;
      case '{':
        if (++depth != 2) break;
        start = start_of_field(text.substr(line_start, at - line_start), field);
        if (!start) break;
        begin = {line, static_cast<std::uint32_t>(*start + 1)};
        *start += line_start;
        break;
      case '}':
        if (depth > 0) --depth;
        if (depth != 1 || !start) break;
        found.blocks.push_back({text.substr(*start, at + 1 - *start),
                                {begin, {line, static_cast<std::uint32_t>(at - line_start + 2)}}});
        start.reset();
        break;
      default: break;
    }
  }
  found.is_cut_off = depth > 0;
  return found;
}

}  // namespace graphlens::ge
