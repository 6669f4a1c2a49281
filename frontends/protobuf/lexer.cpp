#include "frontends/protobuf/lexer.h"

#include <algorithm>

#include "core/support/lines.h"

namespace graphlens::proto {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_letter_or_digit(char c) { return is_letter(c) || is_digit(c); }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) >= 0x80; }
bool may_follow_string(char c) { return is_blank(c) || std::string_view(",:=#.()<>[]{}").contains(c); }

template <class Predicate>
std::size_t skip(std::string_view text, std::size_t offset, Predicate predicate) {
  while (offset < text.size() && predicate(text[offset])) ++offset;
  return offset;
}

std::size_t end_of_line(std::string_view text, std::size_t offset) {
  return std::min(text.find('\n', offset), text.size());
}

}  // namespace

std::string Token::value() const {
  if (kind != TokenKind::string) return std::string(text);
  std::string value;
  value.reserve(text.size() - 2);
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '\\') ++i;
    if (!text.substr(i).starts_with("\r\n")) value += text[i];
  }
  return value;
}

bool is_special_real(std::string_view word) {
  const auto spells = [&](std::string_view lower) {
    return std::ranges::equal(word, lower, [](char a, char b) { return a == b || a == b - 'a' + 'A'; });
  };
  return spells("inf") || spells("infinity") || spells("nan");
}

Lexer::Lexer(std::string_view text, Quotes quotes) : text_(text), quotes_(quotes) { scan_token(); }

Token Lexer::peek(int distance) const {
  Lexer ahead = *this;
  for (int i = 0; i < distance; ++i) ahead.advance();
  return ahead.token_;
}

double Lexer::share_done() const {
  return static_cast<double>(offset_) / static_cast<double>(text_.size() + 1);
}

Token Lexer::advance() {
  if (at_end()) return token_;
  previous_ = token_;
  scan_token();
  return previous_;
}

bool Lexer::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  advance();
  return true;
}

bool Lexer::accept_word(std::string_view also) {
  const std::size_t start = offset_ - token_.text.size();
  if (!is_letter_or_digit(char_at(start)) && !is_beyond_ascii(char_at(start))) return false;
  offset_ = start;
  finish_token(TokenKind::identifier, skip(text_, start, [&](char c) {
                 return is_letter_or_digit(c) || is_beyond_ascii(c) || also.contains(c);
               }));
  advance();
  return true;
}

TextPosition Lexer::position() const {
  return {line_, static_cast<std::uint32_t>(offset_ - line_start_ + 1)};
}

void Lexer::move_to(std::size_t offset) {
  for (; offset_ < offset; ++offset_) {
    if (!ends_line(text_, offset_)) continue;
    ++line_;
    line_start_ = offset_ + 1;
  }
}

void Lexer::skip_blanks() {
  move_to(skip(text_, offset_, is_blank));
  const auto is_in_line = [](char c) { return c != '\n' && c != '\r'; };
  while (char_at(offset_) == '#') move_to(skip(text_, skip(text_, offset_, is_in_line), is_blank));
}

void Lexer::finish_token(TokenKind kind, std::size_t end) {
  token_.kind = kind;
  token_.text = text_.substr(offset_, end - offset_);
  token_.range.begin = position();
  move_to(end);
  token_.range.end = position();
}

void Lexer::scan_token() {
  skip_blanks();
  token_.starts_line = line_ != previous_.range.end.line;
  const char first = char_at(offset_);
  if (offset_ == text_.size()) {
    finish_token(TokenKind::end, offset_);
  } else if (is_letter(first)) {
    finish_token(TokenKind::identifier, skip(text_, offset_, is_letter_or_digit));
  } else if (is_digit(first) || (first == '-' && is_digit(char_at(offset_ + 1)))) {
    scan_number();
  } else if (first == '"' || (first == '\'' && quotes_ == Quotes::single_too)) {
    scan_string();
  } else {
    scan_symbol();
  }
}

void Lexer::scan_number() {
  const std::size_t whole_end = skip(text_, offset_ + 1, is_digit);
  std::size_t end = whole_end;
  if (char_at(end) == '.') end = skip(text_, end + 1, is_digit);
  if (char_at(end) == 'e' || char_at(end) == 'E') {
    const bool has_sign = char_at(end + 1) == '+' || char_at(end + 1) == '-';
    end = skip(text_, end + (has_sign ? 2 : 1), is_digit);
  }
  finish_token(end == whole_end ? TokenKind::integer : TokenKind::real, end);
}

void Lexer::scan_string() {
  std::size_t close = offset_ + 1;
  while (close < text_.size() && text_[close] != text_[offset_]) close += text_[close] == '\\' ? 2 : 1;
  // A string may span lines. But if what follows it makes no sense, its last quote opens another string.
  const bool spans_lines = text_.substr(offset_, close - offset_).contains('\n');
  if (close < text_.size() && (!spans_lines || may_follow_string(char_at(close + 1)))) {
    finish_token(TokenKind::string, close + 1);
    return;
  }
  const std::size_t end = end_of_line(text_, offset_);
  finish_token(TokenKind::unclosed_string, text_[end - 1] == '\r' ? end - 1 : end);
}

void Lexer::scan_symbol() {
  const std::string_view rest = text_.substr(offset_);
  std::size_t end = offset_ + 1;
  TokenKind kind = TokenKind::symbol;
  if (rest.starts_with("...")) {
    end = offset_ + 3;
  } else if (rest.starts_with("=>") || rest.starts_with("\\\"") || rest.starts_with("\\\\")) {
    // Escapes pair up as they do in a string, or each line of an unclosed one would be searched to its end.
    end = offset_ + 2;
  } else if (is_beyond_ascii(rest.front())) {
    end = skip(text_, offset_, is_beyond_ascii);
  } else if (rest.front() == '-') {
    const std::size_t word_end = skip(text_, end, is_letter_or_digit);
    if (is_special_real(text_.substr(end, word_end - end))) {
      kind = TokenKind::real;
      end = word_end;
    }
  }
  finish_token(kind, end);
}

}  // namespace graphlens::proto
