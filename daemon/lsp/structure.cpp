#include <algorithm>

#include "core/index/labels.h"
#include "core/support/parsing.h"
#include "core/text/literals.h"
#include "core/text/signature.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/tokens.h"
#include "daemon/lsp/wire.h"
#include "protocol/escape.h"

// What is shown of a whole document: symbols, folds, hints and colours.
namespace graphlens::lsp {
namespace {

constexpr std::size_t most_workspace_symbols = 200;

/// LSP's numbers.
enum class SymbolKind : std::uint8_t {
  module = 2,
  method = 6,
  field = 8,
  function = 12,
  variable = 13,
  constant = 14
};

Name name_of_node(const Node& node) {
  const auto output = std::ranges::find_if_not(node.outputs, &Name::empty);
  if (!node.name.empty()) return node.name;
  return output != node.outputs.end() ? *output : node.op;
}

bool is_on_page(const Subject& subject, const TextRange& range) {
  return is_known(range) && range.end.line >= subject.pages.first_line(subject.page) &&
         range.begin.line <= subject.pages.last_line(subject.page);
}

class SymbolTree {
 public:
  SymbolTree(Subject& subject, const Task& task) : subject_(subject), index_(subject.index()), task_(task) {}

  void add_graph(GraphId id, Json& siblings) {
    const GraphEntry& graph = index_[id];
    const bool is_function = !graph.parent && graph.function != nullptr;
    Name name = is_function ? graph.function->name : graph.graph->name;
    if (graph.attribute != nullptr) name = graph.attribute->name;
    Json* symbol =
        add({.graph = id}, name, is_function ? SymbolKind::function : SymbolKind::module, siblings);
    if (symbol == nullptr) return;

    Json& children = (*symbol)["children"] = Json::array();
    add_values(id, Part::graph_input, graph.graph->inputs, SymbolKind::variable, children);
    add_values(id, Part::initializer, graph.graph->initializers, SymbolKind::constant, children);
    for (const NodeId node : graph.nodes) add_node(node, children);
    add_values(id, Part::graph_output, graph.graph->outputs, SymbolKind::field, children);
  }

 private:
  /// Null if it lies on another page.
  Json* add(const Anchor& at, Name name, SymbolKind kind, Json& siblings) {
    task_.throw_if_cancelled();
    const TextRange extent = subject_.text().extent_of(line_of(index_, at));
    if (!is_on_page(subject_, extent)) return nullptr;
    TextRange selection = subject_.text().range_of(at);
    selection.begin = std::clamp(selection.begin, extent.begin, extent.end);
    selection.end = std::clamp(selection.end, selection.begin, extent.end);
    siblings.push_back({{"name", spell_name(name.text())},
                        {"kind", kind},
                        {"range", range_json(subject_.pages.range_on(subject_.page, extent))},
                        {"selectionRange", range_json(subject_.pages.range_on(subject_.page, selection))}});
    return &siblings.back();
  }

  template <class Record>
  void add_values(GraphId graph, Part part, const std::vector<const Record*>& records, SymbolKind kind,
                  Json& siblings) {
    const char* role = part == Part::graph_input ? "input" : part == Part::initializer ? "weight" : "output";
    for (std::uint32_t slot = 0; slot < records.size(); ++slot) {
      const Name name = records[slot]->name;
      if (Json* symbol =
              add({.part = part, .graph = graph, .slot = slot, .value = name}, name, kind, siblings)) {
        (*symbol)["detail"] = role;
      }
    }
  }

  void add_node(NodeId id, Json& siblings) {
    const Node& node = index_[id];
    Json* symbol = add(at_node(index_, id), name_of_node(node), SymbolKind::method, siblings);
    if (symbol == nullptr) return;
    (*symbol)["detail"] = spell_op(node.domain, node.op, node.details->overload);
    if (node.has_subgraphs) (*symbol)["children"] = Json::array();
    for (const GraphId graph : index_.subgraphs(id)) add_graph(graph, (*symbol)["children"]);
  }

  Subject& subject_;
  const Index& index_;
  const Task& task_;
};

/// LSP's older form, in which a symbol only names its parent.
void flatten_symbols(const Json& symbols, const Json& parent, const std::string& uri, Json& flat) {
  for (const Json& symbol : symbols) {
    flat.push_back({{"name", symbol["name"]},
                    {"kind", symbol["kind"]},
                    {"location", {{"uri", uri}, {"range", symbol["range"]}}}});
    if (!parent.is_null()) flat.back()["containerName"] = parent;
    if (symbol.contains("children")) flatten_symbols(symbol["children"], symbol["name"], uri, flat);
  }
}

Json document_symbols(Request& request, Subject& subject) {
  Json symbols = Json::array();
  SymbolTree tree(subject, request.task());
  for (const GraphId graph : subject.index().graphs()) {
    if (!subject.index()[graph].parent) tree.add_graph(graph, symbols);
  }
  if (subject.session->editor().abilities().nests_symbols) return symbols;
  Json flat = Json::array();
  flatten_symbols(symbols, nullptr, subject.pages.uri(subject.page), flat);
  return flat;
}

struct Match {
  std::size_t model = 0;
  Anchor at;
  Name name;
  SymbolKind kind = SymbolKind::variable;
};

void find_matches(const Index& index, std::size_t model, std::string_view query,
                  std::vector<Match>& matches) {
  const auto fits = [&](Name name) {
    return !name.empty() &&
           std::ranges::contains_subrange(name.text(), query, {}, lower_letter, lower_letter);
  };
  for (const Function& function : index.model().functions) {
    if (fits(function.name))
      matches.push_back({model, {.graph = index.body_of(function)}, function.name, SymbolKind::function});
  }
  for (const NodeId node : index.nodes()) {
    if (fits(index[node].name))
      matches.push_back({model, at_node(index, node), index[node].name, SymbolKind::method});
  }
  for (const ValueId value : index.values()) {
    const ValueEntry& entry = index[value];
    if (!fits(entry.name) || index.named_after(value)) continue;
    matches.push_back({model, at_value(index, value), entry.name,
                       entry.kind == ValueKind::initializer ? SymbolKind::constant : SymbolKind::variable});
  }
}

Json workspace_symbols(Request& request) {
  const auto session = session_of(request);
  const std::string query = request.params().text("query");
  std::vector<Pages> models;
  std::vector<Match> matches;
  for (const auto& model : session->models()) {
    const AnalysisPtr& analysis = models.emplace_back(model->pages(request.task())).model().analysis;
    if (analysis) find_matches(analysis->index(), models.size() - 1, query, matches);
  }
  // The shortest names are the nearest to the query.
  std::ranges::stable_sort(matches, {}, [](const Match& match) { return match.name.text().size(); });
  matches.resize(std::min(matches.size(), most_workspace_symbols));

  Json symbols = Json::array();
  for (const Match& match : matches) {
    Pages& pages = models[match.model];
    symbols.push_back(
        {{"name", spell_name(match.name.text())},
         {"kind", match.kind},
         {"containerName", escape_unprintable(path_of(pages.model().analysis->index(), match.at.graph))},
         {"location", location_json(pages, pages.locate(match.at))}});
  }
  return symbols;
}

Json folding_ranges(Request& /*request*/, Subject& subject) {
  Json folds = Json::array();
  const auto add = [&](Line first, Line last, std::uint32_t closing_lines) {
    TextRange extent{subject.text().extent_of(first).begin, subject.text().extent_of(last).end};
    if (extent.end.line <= extent.begin.line + closing_lines || !is_on_page(subject, extent)) return;
    extent.end.line -= closing_lines;
    const Range range = subject.pages.range_on(subject.page, extent);
    if (range.end.line > range.start.line)
      folds.push_back({{"startLine", range.start.line}, {"endLine", range.end.line}});
  };
  // In a text model, the closing bracket stays in sight.
  const std::uint32_t closing_lines = subject.pages.is_listing() ? 0 : 1;
  const Index& index = subject.index();
  for (const GraphId graph : index.graphs()) {
    add({LineKind::graph, graph}, {LineKind::graph, graph}, closing_lines);
    const auto weights = static_cast<std::uint32_t>(index[graph].graph->initializers.size());
    if (weights > 0 && subject.pages.is_listing())
      add({LineKind::weight, graph, 0}, {LineKind::weight, graph, weights - 1}, 0);
    for (std::uint32_t at = 0; at < weights && !subject.pages.is_listing(); ++at) {
      add({LineKind::weight, graph, at}, {LineKind::weight, graph, at}, closing_lines);
    }
    for (const NodeId node : index[graph].nodes)
      add(line_of(index, node), line_of(index, node), closing_lines);
  }
  return folds;
}

bool is_telling(const Type& type) { return spell_type(type) != "?"; }

Json inlay_hints(Request& request, Subject& subject) {
  constexpr int type_hint = 1;
  constexpr int parameter_hint = 2;
  const Analysis& analysis = subject.analysis();
  const TextRange lines = subject.range(request);
  Json hints = Json::array();
  for (const auto& [at, value, range] : subject.text().mentions_on(lines.begin.line, lines.end.line)) {
    request.task().throw_if_cancelled();
    if (at.part == Part::output && value && !subject.pages.is_listing() && is_telling(analysis.type(value))) {
      hints.push_back({{"position", position_json(subject.pages.range_on(subject.page, range).end)},
                       {"label", ": " + spell_type(analysis.type(value))},
                       {"kind", type_hint}});
    }
    // An op's first input, names such as "B", and the ports of a variadic op tell nothing.
    if (at.part != Part::input || at.slot == 0 || at.value.empty()) continue;
    const std::string_view port = port_name(analysis, at.node, at.part, at.slot);
    if (port.size() <= 1 || at.value == port || port == port_name(analysis, at.node, at.part, at.slot - 1))
      continue;
    hints.push_back({{"position", position_json(subject.pages.range_on(subject.page, range).start)},
                     {"label", spell_name(port) + ':'},
                     {"kind", parameter_hint},
                     {"paddingRight", true}});
  }
  return hints;
}

Json tokens(Request& request, Subject& subject) {
  return {{"data", semantic_tokens(subject.pages, subject.page, subject.range(request), request.task())}};
}

}  // namespace

Methods structure_methods() {
  return {{"textDocument/documentSymbol", on_document<document_symbols>},
          {"workspace/symbol", workspace_symbols},
          {"textDocument/foldingRange", on_document<folding_ranges>},
          {"textDocument/inlayHint", on_document<inlay_hints>},
          {"textDocument/semanticTokens/full", on_document<tokens>},
          {"textDocument/semanticTokens/range", on_document<tokens>}};
}

}  // namespace graphlens::lsp
