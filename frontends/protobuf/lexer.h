#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/ir/source_map.h"

namespace graphlens::proto {

enum class TokenKind : std::uint8_t {
  end,
  identifier,
  integer,
  real,
  string,
  /// One character, `=>` or `...`.
  symbol,
  /// From the quote to the end of its line.
  unclosed_string,
};

struct Token {
  TokenKind kind = TokenKind::end;
  /// As written, with quotes and escapes.
  std::string_view text;
  TextRange range;
  bool starts_line = false;

  /// Whether it is that symbol or that identifier.
  [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
  [[nodiscard]] bool is_name() const { return kind == TokenKind::identifier || kind == TokenKind::string; }
  [[nodiscard]] bool is_number() const { return kind == TokenKind::integer || kind == TokenKind::real; }
  /// The text, without a string's quotes and escapes.
  [[nodiscard]] std::string value() const;
};

/// Protobuf's text format has both kinds of strings.
enum class Quotes : std::uint8_t { double_only, single_too };

/// A place in a text, and the token that stands there. To look ahead or to go back, copy it.
class Lexer {
 public:
  explicit Lexer(std::string_view text, Quotes quotes = Quotes::double_only);

  [[nodiscard]] const Token& token() const { return token_; }
  [[nodiscard]] const Token& previous() const { return previous_; }
  [[nodiscard]] Token peek(int distance = 1) const;
  [[nodiscard]] bool at(std::string_view spelling) const { return token_.is(spelling); }
  [[nodiscard]] bool at_end() const { return token_.kind == TokenKind::end; }
  /// From a token already passed to the last one passed.
  [[nodiscard]] TextRange range_from(TextPosition begin) const { return {begin, previous_.range.end}; }
  [[nodiscard]] double share_done() const;

  /// Returns the token passed.
  Token advance();
  bool accept(std::string_view spelling);
  /// Reads the token again as a word: an identifier that may also start with a digit, and hold `also` or
  /// letters outside ASCII. ONNX's printer quotes neither operators nor attribute names, whatever they hold.
  bool accept_word(std::string_view also);

 private:
  [[nodiscard]] char char_at(std::size_t offset) const {
    return offset < text_.size() ? text_[offset] : '\0';
  }
  [[nodiscard]] TextPosition position() const;
  void move_to(std::size_t offset);
  void skip_blanks();
  void finish_token(TokenKind kind, std::size_t end);
  void scan_token();
  void scan_number();
  void scan_string();
  void scan_symbol();

  std::string_view text_;
  Quotes quotes_;
  std::size_t offset_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
  Token token_;
  Token previous_;
};

/// `inf`, `infinity` or `nan`, in any case.
bool is_special_real(std::string_view word);

}  // namespace graphlens::proto
