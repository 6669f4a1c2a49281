#pragma once

#include "core/text/syntax.h"
#include "frontends/onnx/text/lexer.h"

/// What may be typed at a place, told from the tokens before it, since a text that is being typed seldom
/// parses.
namespace graphlens::onnx::text {

Cursor cursor_in_own_syntax(const TextFile& file, TextPosition position);
Cursor cursor_in_textproto(const TextFile& file, TextPosition position);

/// Whether the token is the word or string that the cursor is in, or lies behind the cursor.
bool reaches(const Token& token, TextPosition position);

/// A cursor with `typed` and `prefix`, for a lexer at the first token that reaches the position. Nothing
/// within a comment, and right behind a number or a closing quote.
std::optional<Cursor> begin_cursor(const Lexer& in, const TextFile& file, TextPosition position);

}  // namespace graphlens::onnx::text
