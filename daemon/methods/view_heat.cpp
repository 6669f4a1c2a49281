#include "daemon/methods/view_heat.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>

#include "core/cost/cost.h"
#include "core/index/labels.h"
#include "core/io/file.h"
#include "daemon/methods/run.h"
#include "daemon/rpc/request.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

using HeatMapPtr = std::shared_ptr<const HeatMap>;

/// All that a heat map depends on. It keeps no model alive.
struct HeatKey {
  std::weak_ptr<const Analysis> model;
  std::weak_ptr<const Analysis> reference;
  std::string params;
  std::vector<std::optional<FileStamp>> feeds;

  /// An analysis that is gone is not the same as none.
  [[nodiscard]] bool matches(const HeatKey& other) const {
    const auto are_one = [](const auto& a, const auto& b) {
      return !a.owner_before(b) && !b.owner_before(a);
    };
    return are_one(model, other.model) && are_one(reference, other.reference) && params == other.params &&
           feeds == other.feeds;
  }
};

/// Each click in a view is a request, and must not run the models again.
class RecentHeatMaps {
 public:
  HeatMapPtr find(const HeatKey& key) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(kept_, [&](const auto& entry) { return entry.first.matches(key); });
    return found != kept_.end() ? found->second : nullptr;
  }

  void keep(HeatKey key, HeatMapPtr map) {
    constexpr std::size_t most = 8;
    const std::scoped_lock lock(mutex_);
    std::erase_if(kept_, [](const auto& entry) { return entry.first.model.expired(); });
    kept_.emplace_front(std::move(key), std::move(map));
    if (kept_.size() > most) kept_.pop_back();
  }

 private:
  std::mutex mutex_;
  std::deque<std::pair<HeatKey, HeatMapPtr>> kept_;
};

HeatKey heat_key_for(const Params& params, const AnalysisPtr& model, const AnalysisPtr& reference) {
  HeatKey key{model, reference};
  for (const char* field : {"cost", "feed", "seed", "runtime", "provider", "rtol", "atol"})
    key.params += serialize(params.json().value(field, Json())) + ' ';
  for (const std::string& feed : params.texts("feed")) {
    key.feeds.push_back(stamp_of(feed));
    if (const std::size_t equals = feed.find("=/"); equals != std::string::npos)
      key.feeds.push_back(stamp_of(feed.substr(equals + 1)));
  }
  return key;
}

HeatMap error_map(const Request& request, const Analysis& reference, const Analysis& model) {
  HeatMap map{.heat = {.measure = view::Heat::Measure::error}};
  const Json& run = map.report["run"] = compare_by_running(request, reference, model);
  for (const Json& culprit : run["culprits"]) {
    const NodeId node = node_with_id(model.index(), culprit["nodeId"].get<std::string>());
    // One that cannot be run has no error of its own to measure.
    const double error = culprit[culprit["value"].is_null() ? "error" : "localError"];
    map.hottest.push_back(node);
    map.heat.amounts[node] = std::max(map.heat.amounts[node], error);
    map.heat.whole = std::max(map.heat.whole, error);
  }
  return map;
}

/// What a count of multiply-adds rests on, and what it lacks.
std::vector<std::string> notes_on_work(const Cost& cost) {
  std::vector<std::string> notes;
  std::vector<std::string> samples;
  for (const auto& [symbol, size] : cost.symbols().samples())
    samples.push_back(fmt::format("{}={}", symbol, size));
  if (!samples.empty())
    notes.push_back(fmt::format("Open sizes are counted as {}.", fmt::join(samples, ", ")));
  if (const std::size_t count = cost.work().uncounted.size(); count > 0) {
    notes.push_back(fmt::format("This is a lower bound: {} {} not counted. `graphlens cost` says why.", count,
                                count == 1 ? "node is" : "nodes are"));
  }
  return notes;
}

HeatMap cost_map(const AnalysisPtr& analysis, view::Heat::Measure measure, const Task& task) {
  constexpr std::size_t most_listed = 30;
  const Format& format = format_of(analysis->model());
  const Cost cost(analysis, format.cost_rules(), *format.backend, task);
  const bool is_bytes = measure == view::Heat::Measure::weight_bytes;
  HeatMap map{.heat = {.measure = measure}};
  std::vector<std::string> notes = is_bytes ? std::vector<std::string>() : notes_on_work(cost);
  std::multimap<double, NodeId, std::greater<>> ranked;
  for (const CostGroup& group : cost.groups(Grouping::node, std::nullopt)) {
    const double amount =
        is_bytes ? static_cast<double>(group.weights.bytes) : cost.symbols().estimate(group.multiply_adds);
    if (amount <= 0) continue;
    map.heat.whole += amount;
    if (group.node) {
      map.heat.amounts[group.node] = amount;
      ranked.emplace(amount, group.node);
    } else {
      notes.push_back(fmt::format("{} of it belongs to no node.", map.heat.amount_text(amount)));
    }
  }
  map.hottest.append_range(ranked | std::views::values | std::views::take(most_listed));
  map.report["notes"] = notes;
  return map;
}

std::optional<view::Heat::Measure> cost_measure_in(const Params& params) {
  const std::optional<std::string> name = params.optional_text("cost");
  if (!name) return std::nullopt;
  if (params.has("referencePath"))
    throw RpcError(ErrorCode::invalid_params, "one heat map can be shown at a time: a cost, or the errors");
  if (*name != "bytes" && *name != "multiply-adds") Params::reject("cost", "must be bytes or multiply-adds");
  return *name == "bytes" ? view::Heat::Measure::weight_bytes : view::Heat::Measure::multiply_adds;
}

}  // namespace

HeatMapPtr heat_map_for(Request& request, const AnalysisPtr& analysis) {
  const Params& params = request.params();
  const std::optional<view::Heat::Measure> cost = cost_measure_in(params);
  if (!cost && !params.has("referencePath")) return nullptr;
  const AnalysisPtr reference = cost ? nullptr : request.analysis_of(params.model_path("referencePath"));

  static RecentHeatMaps recent;
  HeatKey key = heat_key_for(params, analysis, reference);
  if (HeatMapPtr known = recent.find(key)) return known;
  HeatMapPtr map = std::make_shared<const HeatMap>(cost ? cost_map(analysis, *cost, request.task())
                                                        : error_map(request, *reference, *analysis));
  recent.keep(std::move(key), map);
  return map;
}

}  // namespace graphlens
