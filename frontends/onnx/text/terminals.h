#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "frontends/onnx/text/lexer.h"

/// The grammar's smallest parts. Each function passes what it returns, or throws `Mistake`.
namespace graphlens::onnx::text {

/// Unwinds to where the parser can go on.
struct Mistake : std::exception {
  explicit Mistake(SyntaxError cause) : error(std::move(cause)) {}
  SyntaxError error;
};

/// Ends the parse: the text is past a limit.
struct Refusal : std::exception {
  explicit Refusal(SyntaxError cause) : error(std::move(cause)) {}
  SyntaxError error;
};

/// "expected `what`, found …"
SyntaxError expected(const Lexer& in, std::string_view what);
[[noreturn]] void fail(std::string message, TextRange where);
[[noreturn]] void fail_expecting(const Lexer& in, std::string_view what);
/// Throws `Refusal` past `limits::nesting`.
void check_nesting(const Lexer& in, std::size_t depth);

bool at_element_type(const Lexer& in);
/// Whether a type starts here, and not a name that is spelt like one.
bool at_type(const Lexer& in);

void expect(Lexer& in, std::string_view symbol);
/// The end of a list, where a comma would have done too.
void expect_closer(Lexer& in, std::string_view closer);
/// An identifier or a string.
std::string parse_name(Lexer& in, std::string_view what);
/// See `Lexer::accept_word`.
std::string_view parse_word(Lexer& in, std::string_view also, std::string_view what);
std::string parse_string(Lexer& in);
std::int32_t parse_int32(Lexer& in);
std::int64_t parse_int64(Lexer& in);
std::uint64_t parse_uint64(Lexer& in);
float parse_float(Lexer& in);
double parse_double(Lexer& in);

/// `element, element closer`, or only the closer.
template <class Element>
void parse_list(Lexer& in, std::string_view closer, Element element) {
  if (in.accept(closer)) return;
  element();
  while (in.accept(",")) element();
  expect_closer(in, closer);
}

}  // namespace graphlens::onnx::text
