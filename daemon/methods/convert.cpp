#include "daemon/methods/convert.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/support/spelling.h"
#include "core/text/excerpt.h"
#include "daemon/methods/file_excerpt.h"
#include "daemon/workspace/revision.h"

namespace graphlens {
namespace {

void add_range(Json& located, const TextRange& range) {
  if (range.begin.line == 0) return;
  const TextPosition end = std::max(range.begin, range.end);
  located["line"] = range.begin.line;
  located["column"] = range.begin.column;
  located["endLine"] = end.line;
  located["endColumn"] = end.column;
}

/// In three parts, since offsets would not survive the escaping of bytes.
void add_excerpt(Json& located, const Excerpt& excerpt) {
  if (excerpt.text.empty()) return;
  Json& parts = located["excerpt"];
  parts["before"] = excerpt.text.substr(0, excerpt.begin);
  parts["marked"] = excerpt.text.substr(excerpt.begin, excerpt.end - excerpt.begin);
  parts["after"] = excerpt.text.substr(excerpt.end);
}

void add_verdict(Json& located, Code code, Severity severity, const std::string& help) {
  located["code"] = name_of(code);
  located["severity"] = name_of(severity);
  located["related"] = Json::array();
  located["fixes"] = Json::array();
  if (!help.empty()) located["help"] = help;
}

}  // namespace

Json name_json(Name name) { return text_or_null(name.text()); }

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json node_fields_json(const Index& index, NodeId node) {
  if (!node) return {{"node", nullptr}, {"nodeId", nullptr}, {"op", nullptr}};
  return {
      {"node", name_json(index[node].name)}, {"nodeId", id_of(index, node)}, {"op", index[node].op.text()}};
}

Json dim_json(const Dim& dim) {
  if (dim.is_number()) return dim.number();
  return dim.is_known() ? Json(format_as(dim)) : Json();
}

Json type_json(const Type& type) {
  Json json;
  json["dtype"] = type.dtype == DType::unknown ? Json() : Json(name_of(type.dtype));
  Json& shape = json["shape"];
  if (type.shape) {
    shape = Json::array();
    for (const Dim& dim : *type.shape) shape.push_back(dim_json(dim));
  }
  if (type.kind != TypeKind::tensor && type.kind != TypeKind::unknown) json["type"] = format_as(type);
  if (!type.layout.empty()) json["layout"] = type.layout.text();
  return json;
}

Json value_json(Name name, const Type& type) {
  Json json = type_json(type);
  json["name"] = name.text();
  return json;
}

Json source_json(const Model& model, const Node& node) {
  const SourceOrigin origin = model.dialect->origin_of(node);
  Json json;
  if (!origin.file.empty()) json["file"] = origin.file;
  if (origin.line != 0) json["line"] = origin.line;
  if (!origin.code.empty()) json["code"] = origin.code;
  if (!origin.module.empty()) json["module"] = origin.module;
  return json;
}

Json located_json(const Analysis& analysis, const Anchor& at, const std::string& message, bool with_excerpt) {
  const Index& index = analysis.index();
  Json located;
  located["message"] = message;
  located["graph"] = at.graph ? Json(path_of(index, at.graph)) : Json();
  located["node"] = at.node ? name_json(index[at.node].name) : Json();
  located["nodeId"] = at.node ? Json(id_of(index, at.node)) : Json();
  located["value"] = name_json(at.value);
  if (at.node) {
    located["op"] = index[at.node].op.text();
    if (Json source = source_json(analysis.model(), index[at.node]); !source.is_null()) {
      located["source"] = std::move(source);
    }
  }
  if (const auto range = source_range(index, at)) add_range(located, *range);
  if (with_excerpt) add_excerpt(located, excerpt(analysis, at));
  return located;
}

Json diagnostic_json(const Analysis& analysis, const Diagnostic& diagnostic, const Revision* excerpts_from) {
  const bool with_excerpts = excerpts_from != nullptr;
  const bool is_syntax_error = diagnostic.text.begin.line != 0;
  Json json = located_json(analysis, diagnostic.at, diagnostic.message, with_excerpts && !is_syntax_error);
  add_verdict(json, diagnostic.code, diagnostic.severity, diagnostic.help);
  if (!diagnostic.rule.empty()) json["rule"] = diagnostic.rule;
  add_range(json, diagnostic.text);
  if (with_excerpts) add_excerpt(json, file_excerpt(*excerpts_from->source, diagnostic.text));
  for (const Note& note : diagnostic.related) {
    json["related"].push_back(located_json(analysis, note.at, note.message, with_excerpts));
  }
  for (const Fix& fix : diagnostic.fixes) {
    json["fixes"].push_back({{"title", fix.title}, {"safe", fix.safe}});
    if (const auto* run = std::get_if<edit::RunPasses>(&fix.edit))
      json["fixes"].back()["passes"] = run->passes;
  }
  return json;
}

Json diagnostics_json(const Analysis& analysis, std::span<const Diagnostic> diagnostics) {
  Json json = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) json.push_back(diagnostic_json(analysis, diagnostic));
  return json;
}

Json unreadable_json(const Revision& revision, bool with_excerpt) {
  Json json;
  json["message"] = revision.error.message;
  for (const char* field : {"graph", "node", "nodeId", "value"}) json[field] = nullptr;
  add_verdict(json, Code::unreadable_model, Severity::error, revision.error.help);
  add_range(json, revision.error.where);
  if (with_excerpt) add_excerpt(json, file_excerpt(*revision.source, revision.error.where));
  return json;
}

RpcError unreadable_error(const std::string& path, const Revision& revision) {
  Json data;
  data["path"] = path;
  data["diagnostics"].push_back(unreadable_json(revision, /*with_excerpt=*/true));
  return {ErrorCode::unreadable_model, fmt::format("{} is unreadable: {}", path, revision.error.message),
          std::move(data)};
}

RpcError no_match(std::string_view what, std::string_view typed, std::span<const std::string_view> nearest) {
  std::string message = fmt::format("no {} is named '{}'", what, typed);
  Json data;
  data["nearest"] = Json::array();
  for (std::size_t at = 0; at < nearest.size(); ++at) {
    const std::string_view separator = at + 1 == nearest.size() ? " or" : ",";
    message += fmt::format("{} '{}'", at == 0 ? "; did you mean" : separator, nearest[at]);
    data["nearest"].push_back(nearest[at]);
  }
  return {ErrorCode::no_match, nearest.empty() ? message : message + '?', std::move(data)};
}

RpcError no_match(std::string_view what, std::string_view typed, const Index& index) {
  Speller speller(typed, /*most=*/3);
  std::vector<bool> is_considered(index.model().store.name_count());
  const auto consider = [&](Name name) {
    if (name.empty() || is_considered[name.id()]) return;
    is_considered[name.id()] = true;
    speller.consider(name.text());
  };
  for (const NodeId node : index.nodes()) consider(index[node].name);
  for (const ValueId value : index.values()) consider(index[value].name);
  return no_match(what, typed, speller.nearest());
}

}  // namespace graphlens
