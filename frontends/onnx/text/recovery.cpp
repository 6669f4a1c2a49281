#include "frontends/onnx/text/recovery.h"

#include <cstdint>

namespace graphlens::onnx::text {
namespace {

/// A brace after anything else opens a tensor's values.
bool at_body(const Lexer& in) { return in.at("{") && (in.previous().is(")") || in.previous().is(">")); }

/// Counts the brackets that are open, and forgives those that do not match.
class Brackets {
 public:
  [[nodiscard]] bool in_body() const { return bodies_ > 0; }
  [[nodiscard]] bool none() const { return bodies_ + angles_ + parentheses_ == 0 && !in_list(); }
  /// Within a shape, a list or a tensor's values.
  [[nodiscard]] bool in_list() const { return in_square_ || in_values_; }
  [[nodiscard]] bool in_values() const { return in_values_; }
  [[nodiscard]] bool in_angles() const { return angles_ > 0; }
  [[nodiscard]] bool in_parentheses() const { return parentheses_ > 0; }

  void pass(Lexer& in) {
    if (at_body(in)) {
      ++bodies_;
    } else if (in.at("}") && !in_values_) {
      close(bodies_);
    } else if (in.token().kind == TokenKind::symbol && !in.at(",") && !in.at(":") && !in.at("?")) {
      in_values_ = in.at("{");
      in_square_ = in.at("[");
      if (!in_body()) count(in.token());
    }
    in.advance();
  }

 private:
  static void close(int& depth) { depth -= depth > 0 ? 1 : 0; }

  void count(const Token& token) {
    if (token.is("<")) ++angles_;
    if (token.is("(")) ++parentheses_;
    if (token.is(">")) close(angles_);
    if (token.is(")")) close(parentheses_);
  }

  int bodies_ = 0;
  int angles_ = 0;
  int parentheses_ = 0;
  bool in_square_ = false;
  bool in_values_ = false;
};

/// `[name] a, b =`. It looks only so far ahead, to keep recovery linear.
bool looks_like_node(Lexer in) {
  constexpr int most_outputs = 32;
  if (in.accept("[")) return in.token().is_name() && in.peek().is("]") && in.peek(2).is_name();
  for (int i = 0; i < most_outputs; ++i) {
    if (!in.advance().is_name()) return false;
    if (!in.accept(",")) return in.at("=");
  }
  return true;
}

bool at_next_node(const Lexer& in, const Brackets& open, std::uint32_t column) {
  const Token& token = in.token();
  if (!token.is_name() && !token.is("[")) return false;
  // Where brackets do not match, indentation is the better witness.
  if (token.starts_line && token.range.begin.column <= column) return open.none() || looks_like_node(in);
  const bool may_start = token.starts_line || in.previous().is(")") || in.previous().is(">");
  return open.none() && may_start && looks_like_node(in);
}

bool at_end_of_node(const Lexer& in, const Brackets& open, std::uint32_t column) {
  if (in.at_end() || at_function_header(in)) return true;
  if (open.in_body()) return false;
  if (in.at("}")) return !open.in_values() && (in.token().starts_line || !in.previous().is_number());
  return at_next_node(in, open, column);
}

bool at_end_of_element(const Lexer& in, const Brackets& open) {
  if (in.at_end() || in.at("=>") || in.at(">") || at_body(in)) return true;
  if (open.in_parentheses()) return false;
  if (in.at(")")) return true;
  if (!in.at(",")) return false;
  // No shape holds `float[` or `float x`, so one that seems to was not closed.
  return !open.in_list() ||
         (in.peek().kind == TokenKind::identifier && (in.peek(2).is("[") || in.peek(2).is_name()));
}

void salvage_outputs(Lexer& in, BrokenNode& node) {
  if (in.accept("[")) {
    if (in.token().is_name()) node.name = in.advance();
    in.accept("]");
  }
  while (in.token().is_name()) {
    node.outputs.push_back(in.advance());
    if (!in.accept(",")) break;
  }
}

}  // namespace

BrokenNode skip_node(Lexer& in) {
  const TextPosition start = in.token().range.begin;
  BrokenNode node;
  Brackets open;
  salvage_outputs(in, node);
  if (in.token().range.begin == start) open.pass(in);
  for (; !at_end_of_node(in, open, start.column); open.pass(in)) {
    if (!in.token().is_name() || open.in_body() || open.in_angles()) continue;
    if (open.in_parentheses()) {
      node.inputs.push_back(in.token());
    } else if (!node.op && in.peek().is("=")) {
      node.outputs.push_back(in.token());
    } else if (!node.op) {
      node.op = in.token();
    }
  }
  return node;
}

std::optional<Token> skip_element(Lexer& in) {
  std::optional<Token> name;
  bool in_value = false;
  for (Brackets open; !at_end_of_element(in, open); open.pass(in)) {
    in_value = in_value || in.at("=") || in.at("{");
    if (in.token().is_name() && !in_value) name = in.token();
  }
  return name;
}

bool at_function_header(const Lexer& in) {
  if (!in.at("<") || !in.token().starts_line) return false;
  const Token key = in.peek();
  return (key.is("domain") || key.is("opset_import")) && in.peek(2).is(":");
}

}  // namespace graphlens::onnx::text
