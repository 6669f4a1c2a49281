#include <onnx/onnx_pb.h>

#include <vector>

#include "frontends/onnx/text/cursors.h"

namespace graphlens::onnx::text {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

struct OpenMessage {
  /// Null within a field that does not exist.
  const Descriptor* message = nullptr;
  /// The latest of its fields.
  const FieldDescriptor* field = nullptr;
  bool is_in_list = false;
  // Of a node.
  std::string op;
  std::string domain;
  std::vector<std::string> attributes;

  [[nodiscard]] bool is_node() const { return message == ::onnx::NodeProto::descriptor(); }
  [[nodiscard]] bool is_at(std::string_view name) const { return field != nullptr && field->name() == name; }
};

class Messages {
 public:
  [[nodiscard]] std::size_t depth() const { return frames_.size(); }
  [[nodiscard]] const OpenMessage& at(std::size_t depth) const { return frames_[depth - 1]; }

  [[nodiscard]] bool at_value(const Lexer& in) const {
    return in.previous().is(":") || frames_.back().is_in_list;
  }

  void pass(const Lexer& in) {
    OpenMessage& frame = frames_.back();
    if (in.at("{") || in.at("<")) {
      frames_.push_back({frame.field != nullptr ? frame.field->message_type() : nullptr});
    } else if ((in.at("}") || in.at(">")) && depth() > 1) {
      frames_.pop_back();
    } else if (in.at("[") || in.at("]")) {
      frame.is_in_list = in.at("[");
    } else if (in.token().kind == TokenKind::string) {
      note_string(in.token().value());
    } else if (in.token().kind == TokenKind::identifier && (!at_value(in) || in.peek().is(":"))) {
      frame.field = frame.message != nullptr ? frame.message->FindFieldByName(in.token().text) : nullptr;
    }
  }

  [[nodiscard]] bool at_name_in(std::string_view field) const {
    return depth() > 1 && at(depth()).is_at("name") && at(depth() - 1).is_at(field);
  }

 private:
  void note_string(std::string text) {
    OpenMessage& frame = frames_.back();
    if (frame.is_at("op_type")) {
      frame.op = std::move(text);
    } else if (frame.is_at("domain")) {
      frame.domain = std::move(text);
    } else if (at_name_in("attribute")) {
      frames_[depth() - 2].attributes.push_back(std::move(text));
    }
  }

  std::vector<OpenMessage> frames_{{::onnx::ModelProto::descriptor()}};
};

/// A node's fields come in any order, so the rest of it is read too.
void add_node(Messages messages, Lexer in, std::size_t depth, Cursor& cursor) {
  if (in.token().range.begin == cursor.typed.begin && in.token().kind != TokenKind::symbol) in.advance();
  const auto is_closed = [&] { return messages.depth() == depth && (in.at("}") || in.at(">")); };
  for (; !in.at_end() && !is_closed(); in.advance()) messages.pass(in);
  const OpenMessage& node = messages.at(depth);
  cursor.domain = node.domain;
  cursor.op = node.op;
  cursor.words = node.attributes;
}

std::vector<std::string> keywords(const OpenMessage& frame, bool at_value) {
  std::vector<std::string> words;
  if (!at_value && frame.message != nullptr) {
    for (int i = 0; i < frame.message->field_count(); ++i)
      words.emplace_back(frame.message->field(i)->name());
  }
  if (const auto* choices = at_value && frame.field != nullptr ? frame.field->enum_type() : nullptr) {
    for (int i = 0; i < choices->value_count(); ++i) words.emplace_back(choices->value(i)->name());
  }
  return words;
}

}  // namespace

Cursor cursor_in_textproto(const TextFile& file, TextPosition position) {
  Messages messages;
  Lexer in(file.text());
  for (; !reaches(in.token(), position); in.advance()) messages.pass(in);
  std::optional<Cursor> cursor = begin_cursor(in, file, position);
  if (!cursor) return {};

  const OpenMessage& frame = messages.at(messages.depth());
  const bool at_value = messages.at_value(in);
  if (at_value && frame.is_node() && frame.is_at("op_type")) {
    cursor->wants = Cursor::Wants::op;
    add_node(messages, in, messages.depth(), *cursor);
  } else if (at_value && messages.at_name_in("attribute")) {
    cursor->wants = Cursor::Wants::attribute;
    add_node(messages, in, messages.depth() - 1, *cursor);
  } else if (at_value &&
             (frame.is_node() ? frame.is_at("input")
                              : messages.at_name_in("output") || messages.at_name_in("value_info"))) {
    cursor->wants = Cursor::Wants::value;
    cursor->is_in_node = frame.is_node();
  } else {
    cursor->wants = Cursor::Wants::keyword;
    cursor->words = keywords(frame, at_value);
  }
  return *cursor;
}

}  // namespace graphlens::onnx::text
