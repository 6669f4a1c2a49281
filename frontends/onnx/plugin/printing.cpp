#include "frontends/onnx/plugin/printing.h"

#include <google/protobuf/json/json.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>

#include "core/io/writer.h"
#include "frontends/onnx/plugin/syntax_printer.h"
#include "frontends/onnx/writer/syntax_parts.h"
#include "frontends/protobuf/lexer.h"
#include "frontends/protobuf/text_format.h"
#include "frontends/protobuf/text_parts.h"

namespace graphlens::onnx {
namespace {

/// Protobuf prints six digits of a float or, if those are too few, nine; of a double, 15 or 17.
std::string with_shortest_numbers(std::string_view json) {
  std::string text;
  const char* copied = json.data();
  bool holds_doubles = false;
  for (proto::Lexer in(json); !in.at_end(); in.advance()) {
    if (in.at(":")) holds_doubles = in.previous().text.starts_with("\"double");
    if (in.token().kind != proto::TokenKind::real) continue;
    const char* begin = std::to_address(in.token().text.begin());
    const char* end = std::to_address(in.token().text.end());
    double value = 0;
    std::from_chars(begin, end, value);
    text.append(std::exchange(copied, end), begin);
    text += holds_doubles ? proto::spell_real(value) : proto::spell_real(static_cast<float>(value));
  }
  return text.append(copied, std::to_address(json.end()));
}

::onnx::ModelProto parsed(std::string_view encoded) {
  ::onnx::ModelProto model;
  if (!model.ParseFromString(encoded))
    throw WriteError("the model is nested too deeply to be written as text; write it as .onnx");
  return model;
}

std::string print_json(std::string_view encoded, std::string_view original) {
  google::protobuf::json::PrintOptions options;
  options.add_whitespace = true;
  options.preserve_proto_field_names = !original.contains("\"opType\"");
  std::string text;
  if (!google::protobuf::json::MessageToJsonString(parsed(encoded), &text, options).ok())
    throw WriteError("protobuf cannot print the model as JSON; write it as .onnx");
  return with_shortest_numbers(text);
}

}  // namespace

proto::RewrittenText print_model(std::string_view encoded, TextForm form, std::string_view original,
                                 const Task& task) {
  if (text_form_of(original) != form) original = {};
  if (form == TextForm::textproto)
    return proto::rewrite_text(*::onnx::ModelProto::descriptor(), encoded, original, "write it as .onnx",
                               task);
  const SyntaxStyle style = form == TextForm::json ? SyntaxStyle() : style_of(original);
  const auto print = [&](std::string_view message) {
    if (form == TextForm::json) return print_json(message, original);
    return print_syntax(parsed(message), style);
  };
  const auto reprint = [&](std::string_view text) -> std::optional<std::string> {
    const auto model = parse_text(text, task);
    if (!model || !model->syntax_errors.empty()) return std::nullopt;
    return print(model->encoded);
  };
  return proto::keep_unchanged_text(original, print(encoded),
                                    {form == TextForm::json ? proto::split_json : split_onnx_syntax, reprint},
                                    task);
}

}  // namespace graphlens::onnx
