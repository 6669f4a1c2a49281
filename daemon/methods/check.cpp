#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/analysis/sizes.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/targets.h"
#include "daemon/methods/waste.h"
#include "daemon/rpc/failure.h"
#include "daemon/rpc/peer.h"
#include "daemon/rpc/request.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "daemon/workspace/formats.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

/// Counts every diagnostic, and says which of them to list in full.
class Tally {
 public:
  /// How many of this code and severity came before.
  std::int64_t count(Code code, Severity severity) { return counts_[{code, severity}]++; }

  void add_to(Json& result) const {
    Json severities{{"error", 0}, {"warning", 0}, {"info", 0}};
    Json codes = Json::object();
    for (const auto& [kind, count] : counts_) {
      severities[name_of(kind.second)] = severities.value(name_of(kind.second), 0L) + count;
      codes[name_of(kind.first)] = codes.value(name_of(kind.first), 0L) + count;
    }
    result["counts"] = std::move(severities);
    result["codes"] = std::move(codes);
  }

 private:
  std::map<std::pair<Code, Severity>, std::int64_t> counts_;
};

Json waste_json(const Waste& waste, const Model& model) {
  Json json{{"codes", Json::array()}, {"summary", waste.summary}, {"passes", Json::array()}};
  for (const Code code : waste.codes) json["codes"].push_back(name_of(code));
  const auto is_offered = [&](std::string_view name) { return has_pass(model, name); };
  if (std::ranges::all_of(waste.passes, is_offered)) json["passes"] = waste.passes;
  return json;
}

Json check_result(Request& request, const Snapshot& snapshot) {
  const std::optional<std::int64_t> limit = request.params().integer("limit");
  const std::int64_t excerpts = request.params().integer("excerpts").value_or(0);
  const Revision& revision = *snapshot.revision;
  const Analysis* analysis = snapshot.analysis.get();

  Json result;
  result["path"] = snapshot.document->path();
  result["format"] = text_or_null(revision.format);
  result["revision"] = revision.number;
  result["reparse"] = {{"nodes", analysis == nullptr ? 0 : analysis->index().nodes().size()},
                       {"parsed", revision.parsed_nodes},
                       {"checked", analysis == nullptr ? 0 : analysis->checked_nodes()}};
  Json& listed = result["diagnostics"] = Json::array();
  Tally tally;
  if (analysis == nullptr) {
    tally.count(Code::unreadable_model, Severity::error);
    listed.push_back(unreadable_json(revision, excerpts > 0));
  } else {
    const Policy policy = request.services().audit.policy_for(request.settings(), *analysis, request.task());
    const Review reviewed = review_with_verdicts(*analysis, policy, request.task());
    if (const Waste waste = sum_up_waste(reviewed.diagnostics); !waste.codes.empty())
      result["waste"] = waste_json(waste, analysis->model());
    for (const Diagnostic& diagnostic : reviewed.diagnostics) {
      request.task().throw_if_cancelled();
      const std::int64_t position = tally.count(diagnostic.code, diagnostic.severity);
      if (!limit || position < *limit)
        listed.push_back(diagnostic_json(*analysis, diagnostic, position < excerpts ? &revision : nullptr));
    }
    if (!reviewed.verdicts.empty()) result["targets"] = verdicts_json(request, *analysis, reviewed.verdicts);
  }
  for (const AskedSize& asked : request.settings().requested.dims) {
    if (analysis != nullptr && !analysis->sizes().has_symbol(asked.symbol))
      result["unusedDims"].push_back(asked.symbol);
    result["dims"].push_back(asked.symbol);
  }
  tally.add_to(result);
  return result;
}

Json check(Request& request) { return check_result(request, request.snapshot()); }

/// Repeats a client's check for each new revision.
class CheckSubscription final : public Subscription {
 public:
  explicit CheckSubscription(const Request& request)
      : services_(&request.services()),
        peer_(request.peer()),
        path_(request.params().model_path()),
        params_(request.params().json()) {}

  void note_told(std::uint64_t revision) {
    std::uint64_t none = 0;
    told_.compare_exchange_strong(none, revision);
  }

  void on_revision(const Snapshot& snapshot, const Task& task) override {
    const auto peer = peer_.lock();
    if (!peer || snapshot.revision->number == told_) return;
    try {
      Request request(*services_, peer, params_, task);
      Snapshot own = snapshot;
      if (const ModelPtr& model = own.revision->model) {
        own.analysis = own.document->analyze(*own.revision, request.settings().options_for(*model), task);
      }
      peer->notify(path_, "model/didChange", check_result(request, own));
      told_ = own.revision->number;
    } catch (const Cancelled&) {
      return;  // A newer save is about to be announced.
    } catch (const FileChanged&) {
      return;  // Likewise.
    } catch (const std::exception&) {
      on_failure(std::current_exception());
    }
  }

  void on_failure(const std::exception_ptr& failure) override {
    const auto peer = peer_.lock();
    if (!peer) return;
    told_ = 0;
    peer->notify(path_, "model/didFail",
                 {{"path", path_}, {"error", error_for(failure, "checking " + path_).to_json()}});
  }

 private:
  Services* services_;
  std::weak_ptr<Peer> peer_;
  std::string path_;
  Json params_;
  std::atomic<std::uint64_t> told_ = 0;
};

Json subscribe(Request& request) {
  const std::string path = request.params().model_path();
  const auto subscription = std::make_shared<CheckSubscription>(request);
  // Before the check, so that no save falls between the two. If the check fails, nothing keeps it alive.
  request.services().workspace.open(path)->announcer().subscribe(subscription);
  Json result = check(request);
  subscription->note_told(request.revision());
  request.peer()->subscribe(path, subscription);
  return result;
}

Json unsubscribe(Request& request) {
  return {{"wasSubscribed", request.peer()->unsubscribe(request.params().model_path())}};
}

Json folder_models(Request& request) {
  return {{"paths", find_models(request.params().path("path"), request.task())}};
}

}  // namespace

Methods check_methods() {
  return {{.name = "model/check", .handle = check},
          {.name = "model/subscribe", .handle = subscribe},
          {.name = "model/unsubscribe", .handle = unsubscribe},
          {.name = "folder/models", .handle = folder_models}};
}

}  // namespace graphlens
