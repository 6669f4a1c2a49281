#include "frontends/protobuf/text_syntax.h"
#include "frontends/protobuf/plugin.h"

namespace graphlens::proto {
namespace {

/// The token's range in the file, where the lexer started at `start`.
TextRange moved_to(TextPosition start, const Token& token) {
  TextRange range = token.range;
  for (TextPosition* position : {&range.begin, &range.end}) {
    if (position->line == 1) position->column += start.column - 1;
    position->line += start.line - 1;
  }
  return range;
}

}  // namespace

std::string in_quotes(std::string_view text, std::string_view line_break) {
  std::string result = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') result += '\\';
    result += character == '\n' ? line_break : std::string_view(&character, 1);
  }
  return result + '"';
}

const Outline& TokenSyntax::outline_of(const Model& model) const {
  return static_cast<const Outline&>(*model.source_map);
}

TextRange TokenSyntax::separator_of(const TextFile& file, const TextRange& item) const {
  const Token next = Lexer(std::string_view(file.bytes()).substr(file.offset_of(item.end))).token();
  if (next.is(",") || next.is(";")) return moved_to(item.end, next);
  for (std::uint32_t line = item.begin.line; line > 0; --line) {
    Lexer in(line == item.begin.line ? file.before(item.begin) : file.line(line));
    while (!in.at_end()) in.advance();
    if (in.previous().is(",")) return moved_to({line, 1}, in.previous());
    if (in.previous().kind != TokenKind::end) break;
  }
  return {};
}

Cursor TextprotoSyntax::cursor_at(const TextFile& file, TextPosition position) const {
  return plugin().cursor_at(file, position, root_, fields_);
}

std::string TextprotoSyntax::spell_name(std::string_view name) const { return in_quotes(name); }

std::string TextprotoSyntax::spell_op(std::string_view /*domain*/, std::string_view op) const {
  return in_quotes(op);
}

std::string TextprotoSyntax::spell_attribute(std::string_view name) const { return in_quotes(name); }

}  // namespace graphlens::proto
