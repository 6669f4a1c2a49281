#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/text/syntax.h"
#include "frontends/protobuf/lexer.h"
#include "frontends/protobuf/schema.h"

/// What may be typed at a place, told from the tokens before it, since a text that is being typed seldom
/// parses.
namespace graphlens::proto {

/// What a format calls the parts of a node.
struct NodeFields {
  /// The name of the message; the rest are names of fields.
  std::string_view node;
  std::string_view op;
  /// Empty if the format has no domains.
  std::string_view domain;
  std::string_view input = "input";
  std::string_view attribute = "attr";
  /// Within an attribute.
  std::string_view attribute_name = "key";
  /// Outside nodes: the fields whose `name` is that of a value.
  std::vector<std::string_view> value_holders;
};

/// Whether the token is the word or string that the cursor is in, or lies behind the cursor.
bool reaches(const Token& token, TextPosition position);

/// A cursor with `typed` and `prefix`, for a lexer at the first token that reaches the position. Nothing
/// within a comment, and right behind a number or a closing quote.
std::optional<Cursor> begin_cursor(const Lexer& in, const TextFile& file, TextPosition position);

}  // namespace graphlens::proto
