#include "daemon/methods/diff.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "core/index/labels.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/entities.h"
#include "daemon/methods/history.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

Json nodes_json(const Index& index, std::span<const NodeId> nodes) {
  Json list = Json::array();
  for (const NodeId node : nodes) list.push_back(node_brief_json(index, node));
  return list;
}

Json changed_json(const Index& before, const Index& after, std::span<const NodeChange> changes) {
  Json list = Json::array();
  for (const NodeChange& change : changes) {
    Json& json = list.emplace_back(node_brief_json(after, change.after));
    json.emplace("oldNodeId", id_of(before, change.before));
    json.emplace("details", details_json(change.details));
  }
  return list;
}

/// How many changes there are, by their kind and verb.
using ChangeCounts = std::map<std::pair<std::string_view, Verb>, std::size_t>;

Json others_json(const Index& before, const Index& after, const std::vector<Change>& changes,
                 std::size_t most, ChangeCounts& tally) {
  Json list = Json::array();
  for (const Change& change : changes) {
    if (++tally[{name_of(change.subject), change.verb}] > most) continue;
    const Index& index = change.verb == Verb::removed ? before : after;
    Json& json = list.emplace_back(Json::object());
    json.emplace("kind", name_of(change.subject));
    json.emplace("change", name_of(change.verb));
    json.emplace("name", change.name);
    json.emplace("graph", change.graph ? Json(path_of(index, change.graph)) : Json());
    json.emplace("details", details_json(change.details));
  }
  return list;
}

Json renamed_json(const Cosmetics& cosmetics) {
  Json ports = Json::array();
  for (const PortRenaming& port : cosmetics.renamed_ports) {
    ports.push_back(
        {{"kind", name_of(port.subject)}, {"old", port.before.text()}, {"new", port.after.text()}});
  }
  return {
      {"nodes", cosmetics.renamed_nodes}, {"values", cosmetics.renamed_values}, {"ports", std::move(ports)}};
}

Json diff(Request& request) {
  const Params& params = request.params();
  if (std::error_code error;
      !params.has("newPath") && std::filesystem::is_directory(params.model_path(), error)) {
    return history_json(request, params.model_path());
  }
  for (const std::string_view field : {"node", "kind"}) {
    if (params.has(field)) Params::reject(field, "needs a folder of numbered dumps");
  }
  const DiffOptions options{.compare_weights = params.flag("weights")};
  AnalysisPtr before = request.analysis();
  AnalysisPtr after = before;
  if (params.has("newPath")) {
    after = request.analysis_of(params.model_path("newPath"));
  } else {
    if (options.compare_weights)
      Params::reject("weights", "needs two models: the weights of the previous save have been overwritten");
    before = request.previous_analysis();
  }
  if (!before) {
    throw RpcError(ErrorCode::request_failed,
                   fmt::format("no earlier save of {} has been seen, so there is nothing to compare it with; "
                               "ask again after its next save, or name two models",
                               params.model_path()));
  }
  return diff_json(*before, *after, diff_models(*before, *after, options, request.task()));
}

}  // namespace

Json details_json(const std::vector<Detail>& details) {
  const auto or_null = [](const std::optional<std::string>& text) { return text ? Json(*text) : Json(); };
  Json list = Json::array();
  for (const Detail& detail : details) {
    Json& json = list.emplace_back(Json::object());
    json.emplace("aspect", detail.aspect);
    json.emplace("key", text_or_null(detail.key));
    json.emplace("old", or_null(detail.before));
    json.emplace("new", or_null(detail.after));
  }
  return list;
}

Json diff_json(const Analysis& before, const Analysis& after, const ModelDiff& diff, std::size_t most) {
  const UncomparedWeights& uncompared = diff.uncompared;
  Json json{{"different", diff.differs()},
            {"retyped", diff.retyped},
            {"renamed", renamed_json(diff.cosmetics)},
            {"moved", diff.cosmetics.moved},
            {"weightsCompared", uncompared.count == 0},
            {"uncompared",
             {{"weights", uncompared.count},
              {"bytes", uncompared.bytes},
              {"problem", text_or_null(uncompared.problem)}}}};
  ChangeCounts tally;
  const auto listed = [&](Verb verb, const auto& nodes) {
    tally[{"node", verb}] = nodes.size();
    return std::span(nodes).first(std::min(nodes.size(), most));
  };
  json["added"] = nodes_json(after.index(), listed(Verb::added, diff.added));
  json["removed"] = nodes_json(before.index(), listed(Verb::removed, diff.removed));
  json["changed"] = changed_json(before.index(), after.index(), listed(Verb::changed, diff.changed));
  json["others"] = others_json(before.index(), after.index(), diff.others, most, tally);
  json["text"] = diff.text;
  if (diff.omitted_lines > 0) json["omittedLines"] = diff.omitted_lines;
  for (const auto& [what, count] : tally) {
    if (count > most)
      json["omitted"].push_back(
          {{"kind", what.first}, {"change", name_of(what.second)}, {"count", count - most}});
  }
  return json;
}

Methods diff_methods() { return {{"model/diff", diff}}; }

}  // namespace graphlens
