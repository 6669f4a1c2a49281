#include "frontends/onnx/text/terminals.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "core/support/limits.h"
#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx::text {
namespace {

std::string describe(const Token& token) {
  constexpr std::size_t longest = 40;
  if (token.kind == TokenKind::end) return "the end of the file";
  if (token.kind == TokenKind::string) return "a string";
  return fmt::format("'{}'", token.text.substr(0, longest));
}

template <class Number>
Number convert(Lexer& in, std::string_view type) {
  const Token token = in.advance();
  Number number{};
  if (std::from_chars(std::to_address(token.text.begin()), std::to_address(token.text.end()), number).ec !=
      std::errc{}) {
    fail(fmt::format("{} is out of range for {}", describe(token), type), token.range);
  }
  return number;
}

template <class Integer>
Integer parse_integer(Lexer& in, std::string_view type) {
  if (in.token().kind != TokenKind::integer) fail_expecting(in, "an integer");
  return convert<Integer>(in, type);
}

template <class Real>
Real parse_real(Lexer& in, std::string_view type) {
  if (!in.token().is_number() && !is_special_real(in.token().text)) fail_expecting(in, "a number");
  return convert<Real>(in, type);
}

}  // namespace

SyntaxError expected(const Lexer& in, std::string_view what) {
  const Token& found = in.token();
  if (found.kind == TokenKind::unclosed_string) return {"the string has no closing quote", found.range};
  const bool after_last_token = in.at_end() && in.previous().kind != TokenKind::end;
  return {fmt::format("expected {}, found {}", what, describe(found)),
          after_last_token ? in.previous().range : found.range};
}

void fail(std::string message, TextRange where) { throw Mistake({std::move(message), where}); }

void fail_expecting(const Lexer& in, std::string_view what) { throw Mistake(expected(in, what)); }

void check_nesting(const Lexer& in, std::size_t depth) {
  if (depth <= limits::nesting) return;
  throw Refusal(
      {fmt::format("the nesting is deeper than the limit of {}", limits::nesting), in.token().range});
}

bool at_element_type(const Lexer& in) { return std::ranges::contains(dtype_keywords(), in.token().text); }

bool at_type(const Lexer& in) {
  if (in.token().kind != TokenKind::identifier) return false;
  const Token next = in.peek();
  return next.is("[") || next.is("(") || (next.is_name() && (!next.starts_line || at_element_type(in)));
}

void expect(Lexer& in, std::string_view symbol) {
  if (!in.accept(symbol)) fail_expecting(in, fmt::format("'{}'", symbol));
}

void expect_closer(Lexer& in, std::string_view closer) {
  if (!in.accept(closer)) fail_expecting(in, fmt::format("',' or '{}'", closer));
}

std::string parse_name(Lexer& in, std::string_view what) {
  if (!in.token().is_name()) fail_expecting(in, what);
  return in.advance().value();
}

std::string_view parse_word(Lexer& in, std::string_view also, std::string_view what) {
  if (!in.accept_word(also)) fail_expecting(in, what);
  return in.previous().text;
}

std::string parse_string(Lexer& in) {
  if (in.token().kind != TokenKind::string) fail_expecting(in, "a string in double quotes");
  return in.advance().value();
}

std::int32_t parse_int32(Lexer& in) { return parse_integer<std::int32_t>(in, "int32"); }
std::int64_t parse_int64(Lexer& in) { return parse_integer<std::int64_t>(in, "int64"); }

std::uint64_t parse_uint64(Lexer& in) {
  // ONNX lets a negative number wrap around.
  if (in.token().text.starts_with('-')) return static_cast<std::uint64_t>(parse_int64(in));
  return parse_integer<std::uint64_t>(in, "uint64");
}

float parse_float(Lexer& in) { return parse_real<float>(in, "float"); }
double parse_double(Lexer& in) { return parse_real<double>(in, "double"); }

}  // namespace graphlens::onnx::text
