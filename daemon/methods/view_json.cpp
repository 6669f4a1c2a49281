#include "daemon/methods/view_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/methods/entities.h"
#include "daemon/methods/view_heat.h"

namespace graphlens {
namespace {

using view::Flow;
using view::VertexId;

/// Of a vertex's faults, and of a value's readers.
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
  put(json, "failingCalls", tally.failing_calls);
  put(json, "doubtfulCalls", tally.doubtful_calls);
}

Detail detail_of(const PortRenaming& renaming) {
  return {"name", {}, std::string(renaming.before.text()), std::string(renaming.after.text())};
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
  put(json, "heatText", box.heat_text);
  if (box.heat > 0) json["heat"] = box.heat;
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

void put_place(Json& json, const Flow& flow, VertexId place) {
  if (place) put(json, "id", flow.id_of(place));
}

Json changed_nodes_json(const Flow& flow, std::size_t longest) {
  Json changes = Json::array();
  for (const VertexId id : flow.vertices()) {
    const view::Vertex& vertex = flow[id];
    if (vertex.mark == view::Mark::none || !vertex.node || vertex.is_label || changes.size() == longest)
      continue;
    Json& entry = changes.emplace_back(vertex_brief_json(flow, id));
    put(entry, "mark", name_of(vertex.mark));
    put(entry, "removedInside", vertex.removed_inside);
  }
  return changes;
}

/// The interface first, since there may be many weights.
Json other_changes_json(const Flow& flow, std::size_t longest) {
  const ModelDiff& diff = *flow.scene().diff;
  Json list = Json::array();
  for (const PortRenaming& renaming : diff.cosmetics.renamed_ports | std::views::take(longest)) {
    list.push_back({{"kind", name_of(renaming.subject)},
                    {"change", "renamed"},
                    {"name", renaming.after.text()},
                    {"details", details_json({detail_of(renaming)})}});
    put_place(list.back(), flow, flow.place_of(renaming));
  }
  for (const bool is_weight : {false, true}) {
    for (const Change& change : diff.others) {
      if ((change.subject == Subject::weight) != is_weight || list.size() >= longest) continue;
      list.push_back({{"kind", name_of(change.subject)},
                      {"change", name_of(change.verb)},
                      {"name", change.name},
                      {"details", details_json(change.details)}});
      if (const VertexId port = flow.place_of(change); port && !flow[port].is_label)
        put_place(list.back(), flow, port);
    }
  }
  return list;
}

/// Its counts are the diff's own, whatever is drawn.
Json shown_comparison_json(const RequestedScene& scene, std::size_t longest) {
  const Flow& flow = scene.flow();
  const ModelDiff& diff = *flow.scene().diff;
  const bool is_one_model = flow.scene().before == flow.scene().analysis;
  return {{"added", diff.added.size()},
          {"removed", diff.removed.size()},
          {"changed", diff.changed.size()},
          {"different", diff.differs()},
          {"retyped", diff.retyped},
          {"moved", diff.cosmetics.moved},
          {"renamedNodes", diff.cosmetics.renamed_nodes},
          {"renamedValues", diff.cosmetics.renamed_values},
          {"uncomparedWeights", is_one_model ? 0 : diff.uncompared.count},
          {"otherCount", diff.others.size()},
          {"changes", changed_nodes_json(flow, longest)},
          {"others", other_changes_json(flow, longest)},
          {"skipped", scene.skipped()}};
}

Json heat_json(const Flow& flow, const HeatMap& map) {
  constexpr std::array measures{"weightBytes", "multiplyAdds", "error"};
  Json json = map.report;
  json["measure"] = measures.at(static_cast<std::size_t>(map.heat.measure));
  json["whole"] = map.heat.amount_text(map.heat.whole);
  Json& hottest = json["hottest"] = Json::array();
  for (const NodeId node : map.hottest) {
    Json& entry = hottest.emplace_back(vertex_brief_json(flow, Flow::vertex_of(node)));
    put(entry, "module", flow.index().model().dialect->origin_of(flow.index()[node]).module);
    entry["heat"] = map.heat.share_of(map.heat.amounts.at(node));
    entry["heatText"] = map.heat.text(map.heat.amounts.at(node));
  }
  return json;
}

}  // namespace

Json faults_json(const Flow& flow, std::span<const Diagnostic> diagnostics, std::size_t longest) {
  Json faults = Json::array();
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.severity != severity || faults.size() == longest) continue;
      Json& fault = faults.emplace_back();
      put(fault, "code", name_of(diagnostic.code));
      put(fault, "severity", name_of(severity));
      put(fault, "message", diagnostic.message);
      put_place(fault, flow, flow.place_of(diagnostic.at));
    }
  }
  return faults;
}

Json picture_json(const RequestedScene& scene, const view::Picture& picture, std::size_t longest) {
  const Flow& flow = scene.flow();
  Json result;
  result["graph"] = picture.graph;
  result["save"] = scene.save();
  result["nodes"] = flow.index().nodes().size();
  result["cutShort"] = picture.is_cut_short;
  Json& boxes = result["boxes"] = Json::array();
  for (const view::BoxId box : picture.boxes.ids()) boxes.push_back(box_json(picture, picture.boxes[box]));
  Json& edges = result["edges"] = Json::array();
  for (const view::Edge& edge : picture.edges) edges.push_back(edge_json(picture, edge));
  if (picture.focus) put(result, "focus", picture.boxes[picture.focus].id);
  if (picture.followed) result["followed"] = *picture.followed;
  const std::span<const Diagnostic> diagnostics = flow.scene().diagnostics;
  result["faults"] = faults_json(flow, diagnostics, longest);
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info})
    result["counts"][name_of(severity)] = std::ranges::count(diagnostics, severity, &Diagnostic::severity);
  if (flow.scene().diff != nullptr) result["comparison"] = shown_comparison_json(scene, longest);
  if (scene.heat_map() != nullptr) result["heat"] = heat_json(flow, *scene.heat_map());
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
  const ModelDiff& diff = *flow.scene().diff;
  for (const NodeChange& change : diff.changed) changes_[Flow::vertex_of(change.after)] = change.details;
  for (const PortRenaming& renaming : diff.cosmetics.renamed_ports)
    changes_[flow.place_of(renaming)].push_back(detail_of(renaming));
  for (const Change& change : diff.others) {
    if (const VertexId port = flow.place_of(change)) changes_[port].append_range(change.details);
  }
}

/// It and its notes have the ids of their boxes.
Json VertexDescriber::fault_json(const Diagnostic& fault) const {
  Json json = diagnostic_json(*flow_->scene().analysis, fault);
  put_place(json, *flow_, flow_->place_of(fault.at));
  Json& ids = json["relatedIds"] = Json::array();
  for (const Note& note : fault.related) {
    const VertexId place = flow_->place_of(note.at);
    ids.push_back(place ? Json(flow_->id_of(place)) : Json());
  }
  return json;
}

Json VertexDescriber::callee_faults(NodeId call) const {
  const Analysis& analysis = *flow_->scene().analysis;
  const Index& index = analysis.index();
  std::set<const Function*> reached(std::from_range, analysis.functions_of(call));
  for (std::size_t known = 0; known != reached.size();) {
    known = reached.size();
    for (const GraphId graph : index.graphs()) {
      if (!reached.contains(index[graph].function)) continue;
      for (const NodeId node : index[graph].nodes) reached.insert_range(analysis.functions_of(node));
    }
  }
  Json faults = Json::array();
  for (const Diagnostic& fault : flow_->scene().diagnostics) {
    if (fault.at.graph && reached.contains(index[fault.at.graph].function) && faults.size() < longest_list)
      faults.push_back(fault_json(fault));
  }
  return faults;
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
    for (const Diagnostic* fault : found->second) faults.push_back(fault_json(*fault));
  }
  if (flow[vertex].calls_errors || flow[vertex].calls_warnings)
    json["calleeDiagnostics"] = callee_faults(node);
  if (const auto found = changes_.find(vertex); found != changes_.end())
    json["details"] = details_json(found->second);
  return json;
}

}  // namespace graphlens
