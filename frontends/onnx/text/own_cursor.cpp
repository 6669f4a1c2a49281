#include <vector>

#include "frontends/onnx/text/cursors.h"

namespace graphlens::onnx::text {
namespace {

enum class Place : std::uint8_t { file, body, inputs, attributes, other };

/// What an open bracket encloses.
struct Frame {
  Place place = Place::other;
  std::string_view closer;
  /// In a body: the op of the latest node, with its domain; and whether it is still being read.
  std::string op;
  TextPosition op_begin;
  bool is_in_op = false;
  std::vector<std::string> attributes;
};

class OpenBrackets {
 public:
  void pass(const Lexer& in) {
    const Token& token = in.token();
    if (top().place == Place::inputs && starts_node(in)) frames_.pop_back();
    Frame& frame = frames_.back();
    if (frame.place == Place::body) follow_op(in, frame);
    if (frame.place == Place::attributes && starts_item(in) && token.is_name()) {
      frame.attributes.push_back(token.value());
    }
    if (token.kind != TokenKind::symbol) return;

    const bool is_in_body = frame.place == Place::body;
    const bool opens_body = in.previous().is(")") || in.previous().is(">");
    if (token.is("(")) frames_.push_back({is_in_body ? Place::inputs : Place::other, ")"});
    if (token.is("<")) frames_.push_back({is_in_body ? Place::attributes : Place::other, ">"});
    if (token.is("[")) frames_.push_back({Place::other, "]"});
    if (token.is("{")) frames_.push_back({opens_body ? Place::body : Place::other, "}"});
    if (token.is("}")) {
      while (top().place != Place::file && top().closer != "}") frames_.pop_back();
    }
    if (token.is(top().closer)) frames_.pop_back();
  }

  void complete(const Lexer& in, Cursor& cursor) const {
    const Frame& frame = top();
    if (frame.place == Place::inputs && starts_item(in)) cursor.wants = Cursor::Wants::value;
    if (frame.place == Place::body && frame.is_in_op && (in.previous().is("=") || in.previous().is("."))) {
      cursor.wants = Cursor::Wants::op;
      if (!frame.op.empty() && frame.op_begin.line == cursor.typed.begin.line)
        cursor.typed.begin = frame.op_begin;
    }
    if (frame.place == Place::attributes && starts_item(in)) {
      const std::string& op = frames_[frames_.size() - 2].op;
      const std::size_t dot = op.rfind('.');
      cursor.wants = Cursor::Wants::attribute;
      cursor.domain = dot == std::string::npos ? "" : op.substr(0, dot);
      cursor.op = op.substr(dot + 1);
      cursor.words = frame.attributes;
    }
  }

 private:
  [[nodiscard]] const Frame& top() const { return frames_.back(); }

  static bool starts_item(const Lexer& in) {
    return in.previous().is("(") || in.previous().is("<") || in.previous().is(",");
  }

  /// It shows that the node before has lost its closing parenthesis.
  static bool starts_node(const Lexer& in) { return in.at("=") || in.at("["); }

  static void follow_op(const Lexer& in, Frame& body) {
    if (in.at("=")) {
      body.op.clear();
      body.is_in_op = true;
      return;
    }
    const bool continues = in.at(".") || in.previous().is(".") || in.previous().is("=");
    body.is_in_op = body.is_in_op && continues && (in.at(".") || in.token().kind == TokenKind::identifier);
    if (!body.is_in_op) return;
    if (body.op.empty()) body.op_begin = in.token().range.begin;
    body.op += in.token().text;
  }

  std::vector<Frame> frames_{{Place::file}};
};

}  // namespace

Cursor cursor_in_own_syntax(const TextFile& file, TextPosition position) {
  OpenBrackets brackets;
  Lexer in(file.text());
  for (; !reaches(in.token(), position); in.advance()) brackets.pass(in);
  std::optional<Cursor> cursor = begin_cursor(in, file, position);
  if (cursor) brackets.complete(in, *cursor);
  return cursor.value_or(Cursor());
}

}  // namespace graphlens::onnx::text
