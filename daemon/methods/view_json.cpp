#include "daemon/methods/view_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/index/labels.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/methods/entities.h"

namespace graphlens {
namespace {

using view::Flow;
using view::VertexId;

/// Of faults, of changes, and of a value's readers.
constexpr std::size_t longest_list = 100;

// What is empty or 0 is left out: a page may hold thousands of boxes.
void put(Json& json, const char* field, std::string_view text) {
  if (!text.empty()) json[field] = text;
}

void put(Json& json, const char* field, std::size_t count) {
  if (count > 0) json[field] = count;
}

void put(Json& json, const view::Tally& tally) {
  put(json, "nodes", tally.nodes);
  put(json, "errors", tally.errors);
  put(json, "warnings", tally.warnings);
  put(json, "added", tally.added);
  put(json, "removed", tally.removed);
  put(json, "changed", tally.changed);
}

Json box_json(const view::Picture& picture, const view::Box& box) {
  Json json;
  put(json, "id", box.id);
  put(json, "kind", name_of(box.kind));
  json["title"] = box.title;
  put(json, "subtitle", box.subtitle);
  put(json, "name", box.name);
  put(json, "mark", name_of(box.mark));
  put(json, "hiddenReaders", box.hidden_readers);
  put(json, box.tally);
  if (box.parent) put(json, "parent", picture.boxes[box.parent].id);
  if (box.kind == view::BoxKind::node) put(json, "category", name_of(box.category));
  if (box.fold != view::Fold::none) json["open"] = box.fold == view::Fold::open;
  for (const view::Label& label : box.labels) {
    Json& entry = json["labels"].emplace_back();
    put(entry, "kind", name_of(label.kind));
    entry["key"] = label.key;
    put(entry, "text", label.text);
    put(entry, "source", label.source);
  }
  return json;
}

Json edge_json(const view::Picture& picture, const view::Edge& edge) {
  Json json;
  put(json, "from", picture.boxes[edge.from].id);
  put(json, "to", picture.boxes[edge.to].id);
  put(json, "value", edge.value);
  put(json, "label", edge.label);
  put(json, "mark", name_of(edge.mark));
  return json;
}

/// Errors first.
void add_faults(const Flow& flow, Json& result) {
  Json& faults = result["faults"] = Json::array();
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
    std::size_t count = 0;
    for (const Diagnostic& diagnostic : flow.scene().diagnostics) {
      if (diagnostic.severity != severity) continue;
      ++count;
      if (faults.size() == longest_list) continue;
      Json& fault = faults.emplace_back();
      put(fault, "code", name_of(diagnostic.code));
      put(fault, "severity", name_of(severity));
      put(fault, "message", diagnostic.message);
      if (const VertexId place = flow.place_of(diagnostic.at)) put(fault, "id", flow.id_of(place));
    }
    result["counts"][name_of(severity)] = count;
  }
}

Json comparison_json(const Flow& flow) {
  Json json{{"added", 0}, {"removed", 0}, {"changed", 0}, {"different", flow.scene().diff->differs()}};
  Json& changes = json["changes"] = Json::array();
  for (const VertexId id : flow.vertices()) {
    const std::string_view mark = name_of(flow[id].mark);
    if (mark.empty()) continue;
    json[mark] = json[mark].get<std::size_t>() + 1;
    if (flow[id].is_label || changes.size() == longest_list) continue;
    put(changes.emplace_back(vertex_brief_json(flow, id)), "mark", mark);
  }
  return json;
}

}  // namespace

Json picture_json(const Flow& flow, const view::Picture& picture) {
  Json result;
  result["graph"] = picture.graph;
  result["nodes"] = flow.index().nodes().size();
  result["cutShort"] = picture.is_cut_short;
  Json& boxes = result["boxes"] = Json::array();
  for (const view::BoxId box : picture.boxes.ids()) boxes.push_back(box_json(picture, picture.boxes[box]));
  Json& edges = result["edges"] = Json::array();
  for (const view::Edge& edge : picture.edges) edges.push_back(edge_json(picture, edge));
  if (picture.focus) put(result, "focus", picture.boxes[picture.focus].id);
  add_faults(flow, result);
  if (flow.scene().diff != nullptr) result["comparison"] = comparison_json(flow);
  return result;
}

Json vertex_brief_json(const Flow& flow, VertexId vertex) {
  const bool is_node = flow[vertex].kind == view::BoxKind::node;
  Json json;
  put(json, "id", flow.id_of(vertex));
  json["title"] = is_node ? flow.node_of(vertex).op.text() : name_of(flow[vertex].kind);
  put(json, "name", (is_node ? flow.node_of(vertex).name : flow.port_of(vertex).name).text());
  return json;
}

VertexDescriber::VertexDescriber(const Flow& flow) : flow_(&flow) {
  for (const Diagnostic& diagnostic : flow.scene().diagnostics) {
    auto& faults = faults_[flow.place_of(diagnostic.at)];
    if (faults.size() < longest_list) faults.push_back(&diagnostic);
  }
  if (flow.scene().diff == nullptr) return;
  for (const NodeChange& change : flow.scene().diff->changed) changes_[change.after] = &change;
}

Json VertexDescriber::entity_of(VertexId vertex) const {
  const Flow& flow = *flow_;
  const Analysis& analysis = flow.analysis_of(vertex);
  if (flow[vertex].node) return entity_json(analysis, {.node = flow[vertex].node});

  const ValueId value = flow.value_of(vertex);
  const bool is_input = flow[vertex].kind == view::BoxKind::input;
  Json port = value_json(flow.port_of(vertex).name, analysis.type(value));
  if (!value) port["origin"] = "unresolved";
  Json json;
  json["kind"] = name_of(flow[vertex].kind);
  json["name"] = port["name"];
  json["graph"] = path_of(flow.index(), flow[vertex].graph);
  json["attributes"] = Json::object();
  json["inputs"] = json["outputs"] = Json::array();
  json[is_input ? "outputs" : "inputs"].push_back(std::move(port));
  return json;
}

Json VertexDescriber::readers_of(VertexId vertex, ValueId value) const {
  Json readers = Json::array();
  if (!value) return readers;
  for (NodeId last;
       const Use use : flow_->analysis_of(vertex).index().uses(value) | std::views::take(longest_list)) {
    const VertexId reader = flow_->vertex_beside(vertex, use.node);
    if (reader && std::exchange(last, use.node) != use.node)
      readers.push_back(vertex_brief_json(*flow_, reader));
  }
  return readers;
}

Json VertexDescriber::describe(VertexId vertex) const {
  const Flow& flow = *flow_;
  const NodeId node = flow[vertex].node;
  Json json = entity_of(vertex);
  json["id"] = flow.id_of(vertex);
  put(json, "mark", name_of(flow[vertex].mark));
  for (std::size_t slot = 0; const ValueId value : flow.reads(vertex)) {
    Json& input = json["inputs"][slot++];
    const VertexId source = flow.source_of(vertex, value);
    if (source && !flow[source].is_label) {
      input["source"] = vertex_brief_json(flow, source);
    } else if (value) {
      input["origin"] = "weight";
    }
  }
  for (std::size_t slot = 0; Json& output : json["outputs"]) {
    const ValueId value =
        node ? flow.analysis_of(vertex).index().outputs(node)[slot++] : flow.value_of(vertex);
    output.erase("consumers");
    output["readers"] = readers_of(vertex, value);
  }

  Json& faults = json["diagnostics"] = Json::array();
  if (const auto found = faults_.find(vertex); found != faults_.end()) {
    for (const Diagnostic* fault : found->second) {
      faults.push_back(diagnostic_json(*flow.scene().analysis, *fault));
    }
  }
  if (const auto found = changes_.find(node);
      flow[vertex].mark == view::Mark::changed && found != changes_.end()) {
    json["details"] = details_json(found->second->details);
  }
  return json;
}

}  // namespace graphlens
