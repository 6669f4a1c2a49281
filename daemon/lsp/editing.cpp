#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "core/text/completion.h"
#include "core/text/node_mentions.h"
#include "core/text/node_renaming.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/wire.h"
#include "daemon/lsp/wording.h"
#include "protocol/escape.h"

// What only a text model has: completion and renaming.
namespace graphlens::lsp {
namespace {

/// LSP's numbers.
enum class CompletionKind : std::uint8_t { function = 3, variable = 6, property = 10, keyword = 14 };

CompletionKind kind_of(Cursor::Wants wants) {
  switch (wants) {
    case Cursor::Wants::op: return CompletionKind::function;
    case Cursor::Wants::attribute: return CompletionKind::property;
    case Cursor::Wants::value: return CompletionKind::variable;
    default: return CompletionKind::keyword;
  }
}

Json complete(Request& request) {
  std::optional<Subject> subject = document_of(request);
  if (!subject || subject->pages.is_listing()) return nullptr;
  const CheckedModel& model = subject->pages.model();
  const CheckedPtr earlier = subject->source->last_readable();
  const CheckedModel& known = model.analysis || !earlier || !earlier->file ? model : *earlier;
  const TextSyntax* syntax = model.syntax != nullptr ? model.syntax : known.syntax;
  if (syntax == nullptr) return nullptr;

  const Cursor cursor = syntax->cursor_at(*model.file, subject->position(request));
  const Json range = range_json(subject->pages.range_on(own_file, cursor.typed));
  const bool is_quoted = model.file->slice(cursor.typed).starts_with('"');
  Json items = Json::array();
  for (const Suggestion& suggestion : suggest(*syntax, cursor, known.analysis.get(), known.text.get())) {
    // A client matches what has been typed, quote and all, with the filter text.
    Json item{{"label", escape_unprintable(suggestion.label)},
              {"kind", kind_of(cursor.wants)},
              {"filterText", (is_quoted ? "\"" : "") + suggestion.label},
              {"sortText", fmt::format("{:05}", items.size())},
              {"textEdit", {{"range", range}, {"newText", suggestion.text}}}};
    if (!suggestion.detail.empty()) item["detail"] = suggestion.detail;
    if (const std::string doc = suggestion.schema != nullptr ? suggestion.schema->documentation() : "";
        !doc.empty()) {
      const std::string text = op_documentation(doc);
      item["documentation"] = markup_json(subject->session->editor(), text.substr(0, text.find("\n\n")));
    }
    items.push_back(std::move(item));
  }
  const bool is_incomplete = items.size() >= most_suggestions;
  return {{"isIncomplete", is_incomplete}, {"items", std::move(items)}};
}

[[noreturn]] void refuse(std::string_view reason) {
  throw RpcError(ErrorCode::request_failed, escape_unprintable(reason));
}

/// The name of a value or a node.
Mention renamable_at(const Request& request, Subject& subject) {
  if (subject.pages.is_listing()) refuse("a listing is read-only; only a text model can be edited");
  if (!subject.analysis().model().syntax_errors.empty()) {
    refuse("fix the syntax errors first: they may hide a use of the name");
  }
  const auto mention = subject.text().mention_at(subject.position(request));
  if (mention && node_named_by(subject.index(), *mention)) return *mention;
  if (subject.index().names_identify_nodes()) refuse("only a node can be renamed");
  if (mention && (mention->value || mention->at.part == Part::node)) return *mention;
  if (mention && mention->names_value())
    refuse(fmt::format("nothing in scope produces '{}'", mention->at.value));
  refuse("only a value or a node can be renamed");
}

Name name_in(const Index& index, const Mention& mention) {
  if (const NodeId node = node_named_by(index, mention)) return index[node].name;
  return mention.value ? index[mention.value].name : index[mention.at.node].name;
}

bool lies_within(const Index& index, GraphId inner, GraphId outer) {
  while (inner && inner != outer) inner = index[inner].parent;
  return inner == outer;
}

void require_free(const Index& index, const Mention& renamed, std::string_view name) {
  if (name.empty()) refuse("a name must not be empty");
  if (name_in(index, renamed) == name) return;
  if (!renamed.value) {
    for (const NodeId node : index[renamed.at.graph].nodes) {
      if (index[node].name == name) refuse(fmt::format("the name is taken by {}", describe(index[node])));
    }
    return;
  }
  const GraphId graph = index[renamed.value].graph;
  for (const ValueId value : index.values()) {
    const GraphId other = index[value].graph;
    if (index[value].name == name && (lies_within(index, other, graph) || lies_within(index, graph, other))) {
      refuse(fmt::format("the name '{}' is taken by a value of {}", name, path_of(index, other)));
    }
  }
}

Json prepare_rename(Request& request, Subject& subject) {
  const Mention mention = renamable_at(request, subject);
  return {{"range", range_json(subject.pages.range_on(own_file, mention.range))},
          {"placeholder", name_in(subject.index(), mention).text()}};
}

Json rename_mentions(Request& request, Subject& subject) {
  const std::string name = request.params().text("newName");
  const Mention renamed = renamable_at(request, subject);
  if (const NodeId node = node_named_by(subject.index(), renamed)) {
    const CheckedModel& model = subject.pages.model();
    const auto edits = rename_node(subject.index(), *model.file, *model.syntax, node, name);
    if (!edits) refuse(edits.error());
    return workspace_edit_json(subject.session->editor(), subject.pages, *edits);
  }
  require_free(subject.index(), renamed, name);
  const std::string text = subject.pages.model().syntax->spell_name(name);
  std::vector<Replacement> replacements;
  for (const Mention& mention :
       renamed.value ? subject.text().mentions_of(renamed.value) : std::vector{renamed}) {
    replacements.push_back({mention.range, text});
  }
  return workspace_edit_json(subject.session->editor(), subject.pages, replacements);
}

}  // namespace

Methods editing_methods() {
  return {{"textDocument/completion", complete},
          {"textDocument/prepareRename", on_document<prepare_rename>},
          {"textDocument/rename", on_document<rename_mentions>}};
}

}  // namespace graphlens::lsp
