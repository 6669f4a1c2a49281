#include <algorithm>

#include "core/index/labels.h"
#include "core/query/lookup.h"
#include "core/text/node_mentions.h"
#include "daemon/lsp/hover.h"
#include "daemon/lsp/methods.h"
#include "daemon/lsp/wire.h"
#include "daemon/methods/convert.h"
#include "protocol/escape.h"

namespace graphlens::lsp {
namespace {

/// The link to a neighbouring page, if the request's position is on one.
std::optional<Pages::Link> link_at(const Request& request, const Subject& subject) {
  const Position position = position_in(request.params(), "position");
  for (Pages::Link& link : subject.pages.links(subject.page)) {
    if (link.range.start.line == position.line) return std::move(link);
  }
  return std::nullopt;
}

std::optional<Mention> mention_at(const Request& request, Subject& subject) {
  return link_at(request, subject) ? std::nullopt : subject.text().mention_at(subject.position(request));
}

/// The function that is called there, or whose name stands there.
const Function* function_at(const Subject& subject, const Mention& mention) {
  if (mention.at.part == Part::op) return subject.analysis().called_once(mention.at.node);
  if (mention.at.part == Part::attribute) {
    const auto named = subject.index()[mention.at.node].attributes[mention.at.slot].groups();
    const std::vector<const Function*> functions = subject.analysis().functions_of(mention.at.node);
    const auto found =
        named.empty() ? functions.end() : std::ranges::find(functions, named.front().name, &Function::name);
    return found != functions.end() ? *found : nullptr;
  }
  if (mention.at.part != Part::header || mention.names_value()) return nullptr;
  const GraphEntry& graph = subject.index()[mention.at.graph];
  return graph.parent ? nullptr : graph.function;
}

struct Occurrence {
  TextRange range;
  bool is_definition = false;
};

/// A node with no outputs is named only by itself and by those that wait for it.
std::vector<Occurrence> occurrences_of(const Subject& subject, NodeId node) {
  const Index& index = subject.index();
  std::vector<Occurrence> found;
  const TextRange whole = subject.text().extent_of(line_of(index, node));
  for (const Mention& mention : subject.text().mentions_on(whole.begin.line, whole.end.line)) {
    if (mention.at.node == node && mention.at.part == Part::node) found.push_back({mention.range, true});
  }
  for (const Anchor& wait : waits_for(index, node)) found.push_back({subject.text().range_of(wait)});
  return found;
}

/// Of the value, node or function that is mentioned.
std::vector<Occurrence> occurrences_of(const Subject& subject, const std::optional<Mention>& mention) {
  std::vector<Occurrence> found;
  if (!mention) return found;
  if (mention->value) {
    for (const Mention& other : subject.text().mentions_of(mention->value)) {
      found.push_back({other.range, other.defines_value()});
    }
  } else if (const NodeId node = node_named_by(subject.index(), *mention)) {
    found = occurrences_of(subject, node);
  } else if (const Function* function = function_at(subject, *mention)) {
    const Index& index = subject.index();
    found.push_back({subject.text().range_of({.graph = index.body_of(*function)}), true});
    for (const NodeId caller : index.nodes()) {
      if (std::ranges::contains(subject.analysis().functions_of(caller), function)) {
        found.push_back({subject.text().range_of(at_node(index, caller, Part::op))});
      }
    }
  }
  return found;
}

Json hover(Request& request, Subject& subject) {
  const auto mention = mention_at(request, subject);
  std::string text = mention ? hover_text(subject.analysis(), *mention, request.task()) : "";
  if (text.empty()) return nullptr;
  return {{"contents", markup_json(subject.session->editor(), std::move(text))},
          {"range", range_json(subject.pages.range_on(subject.page, mention->range))}};
}

Json definition(Request& request, Subject& subject) {
  Pages& pages = subject.pages;
  if (const auto link = link_at(request, subject)) {
    const TextPosition edge{
        link->target > subject.page ? pages.first_line(link->target) : pages.last_line(link->target), 1};
    return location_json(pages, pages.locate(TextRange{edge, edge}));
  }
  const auto mention = mention_at(request, subject);
  if (!mention) return nullptr;
  if (mention->value) return location_json(pages, pages.locate(at_value(subject.index(), mention->value)));
  if (const NodeId awaited = awaited_at(subject.index(), *mention)) {
    const std::vector<Occurrence> named = occurrences_of(subject, awaited);
    return location_json(pages, named.front().is_definition
                                    ? pages.locate(named.front().range)
                                    : pages.locate(at_node(subject.index(), awaited)));
  }
  const Function* function = function_at(subject, *mention);
  if (function == nullptr) return nullptr;
  return location_json(pages, pages.locate(Anchor{.graph = subject.index().body_of(*function)}));
}

Json references(Request& request, Subject& subject) {
  const bool wants_definition =
      request.params().has("context") && object_in(request.params(), "context").flag("includeDeclaration");
  Json locations = Json::array();
  for (const Occurrence& occurrence : occurrences_of(subject, mention_at(request, subject))) {
    request.task().throw_if_cancelled();
    if (occurrence.is_definition && !wants_definition) continue;
    locations.push_back(location_json(subject.pages, subject.pages.locate(occurrence.range)));
  }
  return locations;
}

Json highlights(Request& request, Subject& subject) {
  constexpr int read = 2;
  constexpr int write = 3;
  Pages& pages = subject.pages;
  Json list = Json::array();
  for (const auto& [range, is_definition] : occurrences_of(subject, mention_at(request, subject))) {
    if (range.begin.line < pages.first_line(subject.page) || range.begin.line > pages.last_line(subject.page))
      continue;
    list.push_back(
        {{"range", range_json(pages.range_on(subject.page, range))}, {"kind", is_definition ? write : read}});
  }
  return list;
}

Json links(Request& /*request*/, Subject& subject) {
  Json list = Json::array();
  for (const Pages::Link& link : subject.pages.links(subject.page)) {
    list.push_back({{"range", range_json(link.range)}, {"target", subject.pages.uri(link.target)}});
  }
  return list;
}

Json node_at(Request& request, Subject& subject) {
  const auto mention = mention_at(request, subject);
  const NodeId node =
      link_at(request, subject) ? NodeId() : subject.text().scope_at(subject.position(request)).node;
  return {{"path", subject.pages.model().path},
          {"nodeId", node ? Json(id_of(subject.index(), node)) : Json()},
          {"value", mention ? name_json(mention->at.value) : Json()}};
}

Json locate(Request& request) {
  const auto session = session_of(request);
  const auto name = request.params().optional_text("name");
  Pages pages = session->model(request.params().model_path())->pages(request.task());
  if (!name) return location_json(pages, {.page = pages.first()});
  const CheckedModel& model = pages.model();
  if (!model.analysis)
    throw RpcError(ErrorCode::unreadable_model, model.path + " is unreadable: " + model.error.message);

  const Index& index = model.analysis->index();
  Entity entity = find_entity(index, *name);
  if (!entity) entity = find_entity(index, unescape_bytes(*name));
  if (!entity) throw no_match("node or value", *name, index);
  return location_json(
      pages, pages.locate(entity.value ? at_value(index, entity.value) : at_node(index, entity.node)));
}

}  // namespace

Methods navigation_methods() {
  return {{"textDocument/hover", on_document<hover>},
          {"textDocument/definition", on_document<definition>},
          {"textDocument/references", on_document<references>},
          {"textDocument/documentHighlight", on_document<highlights>},
          {"textDocument/documentLink", on_document<links>},
          {"graphlens/nodeAt", on_document<node_at>},
          {"graphlens/locate", locate}};
}

}  // namespace graphlens::lsp
