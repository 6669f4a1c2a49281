#include "frontends/onnx/text/text_model.h"

#include <algorithm>
#include <array>

#include "core/support/lines.h"
#include "frontends/onnx/plugin.h"
#include "frontends/onnx/text/lexer.h"
#include "frontends/onnx/text/terminals.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::onnx {
namespace {

using text::Lexer;
using text::Token;
using text::TokenKind;

// JSON may spell a field either way.
constexpr auto telling_fields =
    std::to_array<std::string_view>({"ir_version", "irVersion", "opset_import", "opsetImport"});
constexpr auto other_model_fields = std::to_array<std::string_view>(
    {"producer_name", "producerName", "producer_version", "producerVersion", "domain", "model_version",
     "modelVersion", "doc_string", "docString", "graph", "metadata_props", "metadataProps", "training_info",
     "trainingInfo", "functions", "configuration"});
constexpr auto telling_graph_fields = std::to_array<std::string_view>(
    {"op_type", "opType", "elem_type", "elemType", "raw_data", "rawData", "float_data", "floatData"});

bool at_field(const Lexer& in) {
  const Token next = in.peek();
  return in.token().is_name() && (next.is(":") || next.is("{") || next.is("<"));
}

// The forms share comments, strings and brackets, so one lexer can look into all three.
TextForm form_of(const Lexer& in) {
  if (in.at("{")) return TextForm::json;
  return at_field(in) ? TextForm::textproto : TextForm::onnx_syntax;
}

/// What the start of a message in protobuf's text format or in JSON holds.
struct Evidence {
  bool has_telling_field = false;
  bool has_telling_graph_field = false;
  bool has_graph = false;
  bool has_foreign_field = false;
  /// Ascend's GE dumps its own graphs in ONNX's messages, with operators such as "ge:Data".
  bool has_ge_operator = false;

  void note_model_field(const Lexer& in) {
    const std::string field = in.token().value();
    const bool is_telling = std::ranges::contains(telling_fields, field);
    has_telling_field |= is_telling;
    has_foreign_field |= !is_telling && !std::ranges::contains(other_model_fields, field);
    has_graph |= field == "graph" && (!in.peek().is(":") || in.peek(2).is("{") || in.peek(2).is("<"));
  }

  void note_inner_field(const Lexer& in) {
    if (!std::ranges::contains(telling_graph_fields, in.token().value())) return;
    has_telling_graph_field |= has_graph;
    has_ge_operator |= in.peek(2).text.starts_with("\"ge:");
  }
};

Evidence gather_evidence(Lexer in) {
  Evidence evidence;
  for (int depth = 0; !in.at_end(); in.advance()) {
    if (in.at("{") || in.at("<") || in.at("[")) ++depth;
    if (in.at("}") || in.at(">") || in.at("]")) --depth;
    if (!at_field(in)) continue;
    if (depth == 0) {
      evidence.note_model_field(in);
    } else {
      evidence.note_inner_field(in);
    }
  }
  return evidence;
}

Recognition recognise_message(const Lexer& in, bool is_whole_file) {
  const Evidence evidence = gather_evidence(in);
  if (evidence.has_ge_operator) return Recognition::no;
  const bool is_telling = evidence.has_telling_field || evidence.has_telling_graph_field;
  // With a graph, a foreign field is more likely a typing mistake, which the parser will point out.
  if (evidence.has_foreign_field)
    return is_telling && evidence.has_graph ? Recognition::maybe : Recognition::no;
  // A long doc string may come before the graph.
  if (is_telling && (evidence.has_graph || !is_whole_file)) return Recognition::yes;
  return is_telling || !is_whole_file ? Recognition::maybe : Recognition::no;
}

/// What follows a `<`, which may also start HTML or XML.
Recognition recognise_header(const Lexer& in) {
  if (in.token().kind != TokenKind::identifier) return Recognition::no;
  const std::string_view field = in.token().text;
  const bool has_colon = in.peek().is(":");
  if (std::ranges::contains(telling_fields, field)) return has_colon ? Recognition::yes : Recognition::maybe;
  if (!has_colon) return Recognition::no;
  if (std::ranges::contains(other_model_fields, field)) return Recognition::yes;
  // Unlike an XML namespace, a field with a mistyped name has a value.
  return in.peek(2).kind == TokenKind::identifier ? Recognition::no : Recognition::maybe;
}

Recognition recognise_onnx_syntax(Lexer in) {
  if (in.accept("<")) return recognise_header(in);
  const bool starts_well = in.advance().is_name() && (in.accept("(") || in.at("=>"));
  const bool has_typed_input = starts_well && text::at_type(in);
  while (!in.at_end() && !in.at("=>")) in.advance();
  if (!in.accept("=>") || !in.accept("(")) return has_typed_input ? Recognition::maybe : Recognition::no;
  if (starts_well) return has_typed_input || text::at_type(in) ? Recognition::yes : Recognition::maybe;
  // A model whose first line is mistyped deserves the parser's message.
  return text::at_type(in) ? Recognition::maybe : Recognition::no;
}

}  // namespace

Recognition recognise_text(std::string_view head) {
  const bool is_whole_file = head.size() < Frontend::head_size;
  Lexer in(without_bom(head), proto::Quotes::single_too);
  // Only comments so far.
  if (in.at_end() || (!is_whole_file && in.peek(2).kind == TokenKind::end && head.contains('#'))) {
    return is_whole_file ? Recognition::no : Recognition::maybe;
  }
  const TextForm form = form_of(in);
  if (form == TextForm::onnx_syntax) return recognise_onnx_syntax(in);
  if (form == TextForm::json) in.advance();
  return at_field(in) ? recognise_message(in, is_whole_file) : Recognition::no;
}

TextForm text_form_of(std::string_view head) { return form_of(Lexer(without_bom(head))); }

std::optional<TextForm> form_for(const std::string& path, std::string_view original) {
  const std::string extension = proto::extension_of(path);
  if (extension == ".onnxtxt" || extension == ".onnxtext") return TextForm::onnx_syntax;
  if (extension == ".json" || extension == ".onnxjson") return TextForm::json;
  if (extension == ".txt") return text_form_of(original);
  return proto::has_text_extension(path) ? std::optional(TextForm::textproto) : std::nullopt;
}

std::expected<TextModel, ReadError> parse_text(std::string_view text, const Task& task) {
  text = without_bom(text);
  switch (form_of(Lexer(text))) {
    case TextForm::json: return plugin().parse_json(text);
    case TextForm::textproto: return plugin().parse_textproto(text);
    case TextForm::onnx_syntax: break;
  }
  return plugin().parse_onnx_syntax(text, task);
}

}  // namespace graphlens::onnx
