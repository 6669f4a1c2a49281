#include "daemon/methods/file_excerpt.h"

#include <algorithm>

#include "core/support/lines.h"

namespace graphlens {
namespace {

constexpr std::size_t context = 60;

std::uint64_t start_of_line(const ByteSource& source, std::uint32_t line) {
  constexpr std::uint64_t chunk_size = 64UZ << 10U;
  if (line == 1) {
    const std::string start = read_range(source, {.offset = 0, .size = context});
    return start.size() - without_bom(start).size();
  }
  for (std::uint64_t offset = 0; offset < source.size(); offset += chunk_size) {
    // One more byte tells whether a "\r" at the end stands alone.
    const std::string chunk = read_range(source, {.offset = offset, .size = chunk_size + 1});
    for (std::size_t at = 0; at < std::min(chunk.size(), chunk_size); ++at) {
      if (ends_line(chunk, at) && --line == 1) return offset + at + 1;
    }
  }
  return source.size();
}

Excerpt cut_out(const ByteSource& source, const TextRange& range) {
  const std::size_t column = std::max(range.begin.column, 1U) - 1;
  const std::size_t skipped = column - std::min(column, context);
  std::string text =
      read_range(source, {.offset = start_of_line(source, range.begin.line) + skipped, .size = 3 * context});
  if (const std::size_t end = text.find_first_of("\r\n"); end != std::string::npos) {
    text.resize(end);
  } else if (text.size() == 3 * context) {
    text += "...";
  }
  std::ranges::replace(text, '\t', ' ');
  const std::string_view ellipsis = skipped > 0 ? "..." : "";
  text.insert(0, ellipsis);

  const std::size_t begin = std::min(column - skipped + ellipsis.size(), text.size());
  const bool is_on_one_line = range.end.line == range.begin.line && range.end.column > range.begin.column;
  const std::size_t end =
      std::min(begin + (is_on_one_line ? range.end.column - range.begin.column : 1), text.size());
  return {.text = std::move(text), .begin = begin, .end = end};
}

}  // namespace

Excerpt file_excerpt(const ByteSource& source, const TextRange& range) {
  try {
    return range.begin.line == 0 ? Excerpt() : cut_out(source, range);
  } catch (const IoError&) {
    return {};
  }
}

}  // namespace graphlens
