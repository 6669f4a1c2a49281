#include "core/support/lines.h"
#include "frontends/ge/text/dump.h"
#include "frontends/ge/text/viewer_dump.h"
#include "frontends/protobuf/lexer.h"
#include "frontends/protobuf/text_format.h"

namespace graphlens::ge {
namespace {

bool opens_message(const proto::Token& token) { return token.is("{") || token.is("<") || token.is("["); }

/// ONNX's graph has `node` for `op`, no attributes, and messages for its inputs and outputs.
bool is_ge_graph_field(const proto::Token& field, const proto::Token& value) {
  if (field.is("op") || field.is("attr")) return opens_message(value);
  return (field.is("input") || field.is("output")) && value.kind == proto::TokenKind::string;
}

}  // namespace

std::optional<DumpForm> dump_form_of(std::string_view head) {
  proto::Lexer in(without_bom(head), proto::Quotes::single_too);
  if (in.token().kind != proto::TokenKind::identifier) return std::nullopt;
  int depth = 0;
  bool is_in_graph = false;
  bool is_from_ge = false;
  while (!in.at_end()) {
    const proto::Token token = in.advance();
    if (token.is("{") || token.is("<")) ++depth;
    if (token.is("}") || token.is(">")) --depth;
    if (token.kind != proto::TokenKind::identifier) continue;
    in.accept(":");
    const proto::Token& value = in.token();
    if (depth == 0) {
      is_in_graph = token.is("graph") && opens_message(value);
      is_from_ge |= token.is("producer_name") && value.value() == "GE";
    } else if (is_in_graph && depth == 1 && is_ge_graph_field(token, value)) {
      return DumpForm::ge_proto;
    } else if (is_in_graph && token.is("op_type") && value.kind == proto::TokenKind::string &&
               value.value() != subgraph_holder) {
      return value.value().starts_with(viewer_op_prefix) ? std::optional(DumpForm::ge_onnx) : std::nullopt;
    }
  }
  return is_from_ge ? std::optional(DumpForm::ge_onnx) : std::nullopt;
}

}  // namespace graphlens::ge
