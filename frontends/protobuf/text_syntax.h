#pragma once

#include <string>
#include <string_view>

#include "core/text/syntax.h"
#include "frontends/protobuf/cursor.h"

namespace graphlens::proto {

/// A form of text that `Lexer` can split. Its models' source maps must be `Outline`s.
class TokenSyntax : public TextSyntax {
 public:
  [[nodiscard]] const Outline& outline_of(const Model& model) const final;
  [[nodiscard]] TextRange separator_of(const TextFile& file, const TextRange& item) const final;
  [[nodiscard]] bool is_comment(std::string_view text) const final { return text.starts_with('#'); }
};

/// What is the same for every format in protobuf's text format.
class TextprotoSyntax : public TokenSyntax {
 public:
  TextprotoSyntax(const MessageType& root, NodeFields fields) : root_(root), fields_(std::move(fields)) {}

  [[nodiscard]] Cursor cursor_at(const TextFile& file, TextPosition position) const override;
  [[nodiscard]] std::string spell_name(std::string_view name) const override;
  [[nodiscard]] std::string spell_op(std::string_view domain, std::string_view op) const override;
  [[nodiscard]] std::string spell_attribute(std::string_view name) const override;

 private:
  const MessageType& root_;
  NodeFields fields_;
};

/// With a backslash before each quote and backslash, and `line_break` for each line break.
std::string in_quotes(std::string_view text, std::string_view line_break = "\\n");

}  // namespace graphlens::proto
