#include "daemon/methods/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/index/interface.h"
#include "core/ops/dialect.h"
#include "core/passes/fault_changes.h"
#include "core/query/lookup.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/rpc/request.h"
#include "daemon/workspace/document.h"
#include "daemon/workspace/dumps.h"

namespace graphlens {
namespace {

struct HistoryStep {
  const Dump* dump = nullptr;
  AnalysisPtr analysis;
  /// Errors and warnings.
  std::vector<Diagnostic> faults;
};

/// The first and the latest dump of one graph.
struct Lineage {
  HistoryStep first;
  HistoryStep last;
};

std::vector<std::string_view> input_names(const Index& index) {
  std::vector<std::string_view> names;
  for (const ValueId input : inputs_of(index, main_graph)) names.push_back(index[input].name.text());
  std::ranges::sort(names);
  return names;
}

/// Constants are left out, since folding renames them all.
double share_of_kept_nodes(const Index& before, const Index& after) {
  double all = 0;
  double kept = 0;
  for (const Node* node : before.model().main.nodes) {
    if (before.model().dialect->is_literal(*node)) continue;
    ++all;
    if (after.find_node(node->name.text())) ++kept;
  }
  return kept / std::max(all, 1.0);
}

/// How surely `next` shows the graph that `last` did; 0 if it is another. A compiler renames its graph now
/// and then, and dumps the parts that it cuts it into under the same id.
double kinship(const HistoryStep& last, const HistoryStep& next) {
  if (last.dump->graph != next.dump->graph) return 0;
  const Index& before = last.analysis->index();
  const Index& after = next.analysis->index();
  if (before.model().main.name == after.model().main.name.text()) return 3;
  const bool is_part = states_outputs(before, main_graph) && !states_outputs(after, main_graph);
  if (is_part) return 0;
  const double share = share_of_kept_nodes(before, after);
  const std::vector<std::string_view> inputs = input_names(before);
  if (!inputs.empty() && inputs == input_names(after)) return 1 + share;
  constexpr double least_share = 1.0 / 3;
  return share >= least_share ? share : 0;
}

/// The name of the node that says it was made from this one; null if none does.
Json heir_of(const Index& index, std::string_view name) {
  for (const NodeId node : index.nodes()) {
    const Attribute* sources = index[node].attribute("_datadump_original_op_names");
    if (sources != nullptr && std::ranges::contains(sources->strings(), name)) return index[node].name.text();
  }
  return nullptr;
}

Json stage_brief_json(const Dump& dump) {
  return {{"path", dump.path}, {"number", dump.number}, {"stage", dump.stage}};
}

class History {
 public:
  explicit History(Request& request)
      : request_(&request),
        is_brief_(request.params().flag("brief")),
        node_(request.params().optional_text("node")) {}

  void add(const Dump& dump) {
    Json params = request_->params().json();
    params["path"] = dump.path;
    Request one(request_->services(), request_->peer(), params, {.stop = request_->task().stop});
    Json& entry = stages_.emplace_back(stage_brief_json(dump));
    entry.update({{"previous", nullptr}, {"nodes", nullptr}, {"different", false}, {"text", ""}});
    for (const char* list : {"added", "removed", "changed", "introduced", "resolved"})
      entry[list] = Json::array();
    if (!one.snapshot().analysis) {
      entry["introduced"].push_back(unreadable_json(*one.snapshot().revision, /*with_excerpt=*/false));
      has_news_ = true;
      return;
    }

    HistoryStep stage{&dump, one.analysis(), one.review(*one.analysis())};
    std::erase_if(stage.faults, [](const Diagnostic& fault) { return fault.severity == Severity::info; });
    entry["nodes"] = stage.analysis->index().nodes().size();
    const auto closeness = [&](const Lineage& lineage) { return kinship(lineage.last, stage); };
    const auto lineage = std::ranges::max_element(lineages_, {}, closeness);
    if (lineage == lineages_.end() || closeness(*lineage) == 0) {
      entry["introduced"] = diagnostics_json(*stage.analysis, stage.faults);
      if (followed_in(stage)) note_event(stage, "present");
      lineages_.push_back({stage, stage});
    } else {
      compare(lineage->last, stage, entry);
      lineage->last = std::move(stage);
    }
  }

  Json finish() && {
    if (lineages_.empty())
      throw RpcError(
          ErrorCode::unreadable_model,
          fmt::format("no dump can be read: {}", stages_[0]["introduced"][0].value("message", "")));
    if (node_ && events_.empty())
      throw no_match("node of any stage", *node_, lineages_.front().first.analysis->index());
    const auto& [first, last] = lineages_.front();
    Json result = change_json(*first.analysis, *last.analysis, by_names(first, last));
    result["different"] = has_news_;
    result["stages"] = std::move(stages_);
    if (node_)
      result["node"] = {
          {"name", *node_}, {"events", std::move(events_)}, {"removedBy", std::move(removed_by_)}};
    return result;
  }

 private:
  [[nodiscard]] ModelDiff by_names(const HistoryStep& before, const HistoryStep& after) const {
    // A format whose nodes need no names has only their structure to go by.
    const DiffOptions options{.compare_weights = request_->params().flag("weights"),
                              .match_by_name_only = before.analysis->index().names_identify_nodes()};
    return diff_models(*before.analysis, *after.analysis, options, {.stop = request_->task().stop});
  }

  [[nodiscard]] Json change_json(const Analysis& before, const Analysis& after, const ModelDiff& diff) const {
    Json json = diff_json(before, after, diff);
    if (!is_brief_) return json;
    json["text"] = "";
    for (Json& change : json["changed"]) {
      for (Json& detail : change["details"]) detail["old"] = detail["new"] = nullptr;
    }
    return json;
  }

  void compare(const HistoryStep& before, const HistoryStep& after, Json& entry) {
    const ModelDiff diff = by_names(before, after);
    has_news_ |= diff.differs();
    entry.update(change_json(*before.analysis, *after.analysis, diff));
    entry["previous"] = before.dump->path;

    IdVector<NodeId, NodeId> predecessors(after.analysis->index().nodes().size());
    for (const NodeId node : diff.successors.ids()) {
      if (diff.successors[node]) predecessors[diff.successors[node]] = node;
    }
    const FaultChanges faults = compare_faults(before.faults, after.faults, [&](NodeId node) {
      return predecessors[node] ? std::vector{predecessors[node]} : std::vector<NodeId>();
    });
    entry["introduced"] = diagnostics_json(*after.analysis, faults.introduced);
    entry["resolved"] = diagnostics_json(*before.analysis, faults.resolved);
    follow_node(before, after, diff);
  }

  [[nodiscard]] NodeId followed_in(const HistoryStep& stage) const {
    return node_ ? stage.analysis->index().find_node(*node_) : NodeId();
  }

  void follow_node(const HistoryStep& before, const HistoryStep& after, const ModelDiff& diff) {
    const NodeId was = followed_in(before);
    const NodeId is = followed_in(after);
    if (is && !was) note_event(after, "added");
    if (was && !is) {
      note_event(after, "removed")
          .update({{"op", before.analysis->index()[was].op.text()},
                   {"into", heir_of(after.analysis->index(), *node_)}});
      removed_by_ = stage_brief_json(*after.dump);
    }
    const auto change = std::ranges::find(diff.changed, is, &NodeChange::after);
    if (change != diff.changed.end()) note_event(after, "changed")["details"] = details_json(change->details);
  }

  Json& note_event(const HistoryStep& stage, std::string_view what) {
    Json& event = events_.emplace_back(stage_brief_json(*stage.dump));
    event["event"] = what;
    if (const NodeId node = followed_in(stage)) event["op"] = stage.analysis->index()[node].op.text();
    if (what == "added") removed_by_ = nullptr;
    return event;
  }

  Request* request_;
  bool is_brief_;
  std::optional<std::string> node_;
  std::vector<Lineage> lineages_;
  Json stages_ = Json::array();
  Json events_ = Json::array();
  Json removed_by_;
  bool has_news_ = false;
};

}  // namespace

Json history_json(Request& request, const std::string& folder) {
  const std::string kind = request.params().optional_text("kind").value_or("");
  const std::vector<Dump> dumps = find_dumps(folder, kind);
  if (dumps.size() < 2) {
    throw RpcError(ErrorCode::request_failed,
                   fmt::format("{} holds {} numbered {}{}dump{}, and a history takes two or more, named as "
                               "ge_proto_00001_STAGE.txt is",
                               folder, dumps.empty() ? "no" : "only one", kind, kind.empty() ? "" : " ",
                               dumps.empty() ? "s" : ""));
  }
  History history(request);
  for (std::size_t done = 0; done < dumps.size(); ++done) {
    request.task().checkpoint(static_cast<double>(done) / static_cast<double>(dumps.size()));
    history.add(dumps[done]);
  }
  Json result = std::move(history).finish();
  result["path"] = folder;
  result["kind"] = dumps.front().kind;
  return result;
}

}  // namespace graphlens
