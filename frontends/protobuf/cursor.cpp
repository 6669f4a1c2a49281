#include "frontends/protobuf/cursor.h"

#include <algorithm>

namespace graphlens::proto {

bool reaches(const Token& token, TextPosition position) {
  const bool can_grow = token.kind == TokenKind::identifier || token.kind == TokenKind::unclosed_string;
  return token.kind == TokenKind::end || position < token.range.end ||
         (can_grow && position == token.range.end);
}

std::optional<Cursor> begin_cursor(const Lexer& in, const TextFile& file, TextPosition position) {
  const Token& token = in.token();
  const Token& previous = in.previous();
  const TextPosition gap = std::max(previous.range.end, TextPosition{position.line, 1});
  if (file.slice({gap, std::min(position, token.range.begin)}).contains('#')) return std::nullopt;
  if (position < token.range.begin || in.at_end() || token.kind == TokenKind::symbol) {
    if (previous.range.end == position && previous.kind != TokenKind::symbol) return std::nullopt;
    return Cursor{.typed = {position, position}};
  }
  if (token.is_number() || token.range.begin.line != position.line) return std::nullopt;

  const bool is_whole = token.is_name() && token.range.end.line == position.line;
  std::string_view prefix = file.slice({token.range.begin, position});
  if (prefix.starts_with('"') || prefix.starts_with('\'')) prefix.remove_prefix(1);
  return Cursor{.typed = {token.range.begin, is_whole ? token.range.end : position},
                .prefix = std::string(prefix)};
}

}  // namespace graphlens::proto
