#include "daemon/methods/cost.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/analysis/sizes.h"
#include "core/cost/cost.h"
#include "core/query/equal_weights.h"
#include "core/query/scales.h"
#include "daemon/config/settings.h"
#include "daemon/methods/convert.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

constexpr std::size_t most_largest_weights = 5;
/// Of each list but the groups.
constexpr std::size_t most_cost_items = 100;
constexpr std::uint64_t least_duplicate_bytes = 1024;

Json amount_json(const Amount& amount) {
  const std::optional<std::int64_t> number = amount.number();
  return number ? Json(*number) : Json(amount.text());
}

/// A count that found nothing, and left something out, says nothing.
Json count_json(const Amount& amount, bool is_incomplete) {
  return is_incomplete && amount.is_zero() ? Json() : amount_json(amount);
}

class CostReport {
 public:
  CostReport(const AnalysisPtr& analysis, const Task& task)
      : analysis_(*analysis),
        index_(analysis_.index()),
        task_(task),
        cost_(analysis, format_of(analysis_.model()).cost_rules(), *format_of(analysis_.model()).backend,
              task_),
        all_work_(cost_.symbols().estimate(cost_.work().total)) {}

  [[nodiscard]] const CostSymbols& symbols() const { return cost_.symbols(); }

  [[nodiscard]] Json summary() const {
    using enum Uncounted::Reason;
    const WeightTotals totals = total_of(cost_.weights());
    const Work& work = cost_.work();
    const auto left_out = [&](Uncounted::Reason reason) {
      return std::ranges::count(work.uncounted, reason, &Uncounted::reason);
    };
    Json json{{"weights", totals.weights},
              {"parameters", totals.parameters},
              {"weightBytes", totals.bytes},
              {"largestWeights", Json::array()},
              {"multiplyAdds", count_json(work.total, !work.uncounted.empty())},
              {"uncounted",
               {{"unknownShapes", left_out(unknown_shape)},
                {"unknownOps", left_out(unknown_op)},
                {"controlFlow", left_out(control_flow)}}}};
    for (const WeightCost* weight : largest_of(cost_.weights(), most_largest_weights))
      json["largestWeights"].push_back(weight_json(*weight));
    return json;
  }

  void add_groups(Json& json, std::optional<Grouping> asked, std::optional<std::size_t> depth) const {
    Grouping grouping = asked.value_or(Grouping::module);
    std::vector<CostGroup> groups = cost_.groups(grouping, depth);
    const auto is_module = [](const CostGroup& group) { return !group.name.starts_with('('); };
    if (!asked && !depth && std::ranges::none_of(groups, is_module))
      groups = cost_.groups(grouping = Grouping::op, depth);
    json["by"] = grouping_names.at(static_cast<std::size_t>(grouping));
    Json& list = json["groups"] = Json::array();
    for (const CostGroup& group : groups) {
      Json& entry = list.emplace_back(group.node ? node_fields_json(index_, group.node) : Json::object());
      entry["name"] = group.name;
      entry["parameters"] = group.weights.parameters;
      entry["weightBytes"] = group.weights.bytes;
      entry["multiplyAdds"] = amount_json(group.multiply_adds);
      entry["share"] = share_of_work(group.multiply_adds);
      entry["incomplete"] = group.is_incomplete;
    }
  }

  void add_dtypes(Json& json) const {
    std::map<std::string_view, WeightTotals> by_dtype;
    for (const WeightCost& weight : cost_.weights()) by_dtype[name_of(weight.dtype)].add(weight);
    Json& dtypes = json["dtypes"] = Json::object();
    for (const auto& [dtype, totals] : by_dtype)
      dtypes[dtype] = {{"parameters", totals.parameters}, {"weightBytes", totals.bytes}};
  }

  void add_peak(Json& json) {
    const Peak peak = cost_.peak();
    const auto sums = peak.candidates | std::views::transform(&LiveBytes::bytes);
    const Dim first = sums.empty() ? 0 : sums.front();
    if (sums.size() > 1) {
      json["peakActivationBytes"] = fmt::format("max({})", fmt::join(sums, ", "));
    } else {
      json["peakActivationBytes"] = count_json(Amount(first), peak.unknown_values > 0);
    }
    const NodeId node = peak.candidates.empty() ? NodeId() : peak.candidates.front().node;
    json["peakAt"] = node ? node_fields_json(index_, node) : Json();
    json["uncountedValues"] = peak.unknown_values;
  }

  void add_control_flow(Json& json) const {
    constexpr auto reasons = std::to_array<std::string_view>({"unknownShapes", "unknownOps", "controlFlow"});
    constexpr auto kinds = std::to_array<std::string_view>({"other", "branch", "loop"});
    Json& left_out = json["uncountedNodes"] = Json::array();
    for (const Uncounted& each : cost_.work().uncounted | std::views::take(most_cost_items))
      left_out.emplace_back(node_fields_json(index_, each.node))["reason"] =
          reasons.at(static_cast<std::size_t>(each.reason));
    Json& bodies = json["subgraphs"] = Json::array();
    for (const BodyWork& body : cost_.work().bodies | std::views::take(most_cost_items)) {
      bodies.push_back(node_fields_json(index_, body.owner));
      bodies.back().update({{"graph", body.graph},
                            {"kind", kinds.at(static_cast<std::size_t>(body.kind))},
                            {"multiplyAdds", amount_json(body.multiply_adds)},
                            {"runs", dim_json(body.runs)},
                            {"worstCase", body.is_worst_case}});
    }
  }

  void add_duplicates(Json& json) const {
    std::size_t unreadable = 0;
    std::multimap<std::uint64_t, Json, std::greater<>> by_bytes;
    std::uint64_t all_bytes = 0;
    for (const EqualWeights& equal : find_equal_weights(index_, least_duplicate_bytes, task_, unreadable)) {
      const WeightCost& weight =
          *std::ranges::lower_bound(cost_.weights(), equal.first, {}, &WeightCost::value);
      Json entry = weight_json(weight);
      for (const auto& [copy, is_transposed] : equal.copies)
        entry["copies"].push_back({{"name", index_[copy].name.text()}, {"transposed", is_transposed}});
      all_bytes += by_bytes.emplace(weight.bytes * equal.copies.size(), std::move(entry))->first;
    }
    Json& list = json["duplicates"] = Json::array();
    for (Json& entry : std::views::values(by_bytes) | std::views::take(most_cost_items))
      list.push_back(std::move(entry));
    json["duplicateBytes"] = all_bytes;
    json["uncomparedWeights"] = unreadable;
  }

  void add_quantization(Json& json) const {
    std::array<Amount, 3> sums;
    std::multimap<double, const NodeWork*, std::greater<>> unquantized;
    for (const NodeWork& each : cost_.work().nodes) {
      sums.at(static_cast<std::size_t>(each.precision)) += each.multiply_adds;
      if (each.precision == Precision::unquantized)
        unquantized.emplace(symbols().estimate(each.multiply_adds), &each);
    }
    std::vector<Diagnostic> scales = find_broken_scales(analysis_, ScalePlace::memory, task_);
    scales.append_range(find_broken_scales(analysis_, ScalePlace::file, task_));
    if (scales.empty() && unquantized.size() == cost_.work().nodes.size() && !has_quantizing_op()) {
      json["quantization"] = nullptr;
      return;
    }
    const auto part = [&](Precision precision) {
      const Amount& sum = sums.at(static_cast<std::size_t>(precision));
      return Json{{"multiplyAdds", amount_json(sum)}, {"share", share_of_work(sum)}};
    };
    Json& own = json["quantization"] = {{"quantized", part(Precision::quantized)},
                                        {"weightsOnly", part(Precision::quantized_weights)},
                                        {"float", part(Precision::unquantized)},
                                        {"floatNodeCount", unquantized.size()},
                                        {"floatNodes", Json::array()},
                                        {"brokenScales", diagnostics_json(analysis_, scales)}};
    for (const NodeWork* each : std::views::values(unquantized) | std::views::take(most_cost_items)) {
      own["floatNodes"].push_back(node_fields_json(index_, each->node));
      own["floatNodes"].back().update({{"multiplyAdds", amount_json(each->multiply_adds)},
                                       {"share", share_of_work(each->multiply_adds)}});
    }
  }

  static constexpr auto grouping_names = std::to_array<std::string_view>({"module", "op", "node"});

 private:
  [[nodiscard]] bool has_quantizing_op() const {
    return std::ranges::any_of(index_.nodes(),
                               [&](NodeId node) { return index_[node].op.text().contains("uantize"); });
  }

  [[nodiscard]] double share_of_work(const Amount& part) const {
    return all_work_ > 0 ? symbols().estimate(part) / all_work_ : 0;
  }

  [[nodiscard]] Json weight_json(const WeightCost& weight) const {
    Json json = value_json(index_[weight.value].name,
                           Type::tensor(weight.dtype, Dims(weight.dims.begin(), weight.dims.end())));
    json["bytes"] = weight.bytes;
    return json;
  }

  const Analysis& analysis_;
  const Index& index_;
  const Task& task_;
  Cost cost_;
  /// At the sample sizes.
  double all_work_;
};

std::optional<Grouping> requested_grouping(const Params& params) {
  const std::optional<std::string> name = params.optional_text("by");
  if (!name) return std::nullopt;
  const auto* found = std::ranges::find(CostReport::grouping_names, *name);
  if (found == CostReport::grouping_names.end())
    Params::reject("by", fmt::format("must be module, op or node, not '{}'", *name));
  return static_cast<Grouping>(found - CostReport::grouping_names.begin());
}

}  // namespace

Json cost_summary_json(Request& request) { return CostReport(request.analysis(), request.task()).summary(); }

Json describe_cost(Request& request) {
  const std::optional<Grouping> grouping = requested_grouping(request.params());
  const std::optional<std::int64_t> depth = request.params().integer("depth", 1);
  if (depth && grouping.value_or(Grouping::module) != Grouping::module)
    Params::reject("depth", "goes with modules only");
  // `request.analysis()` would refuse the symbols that only a cost has, such as `iterations`.
  const AnalysisPtr analysis = request.analysis_of(request.params().model_path());
  CostReport report(analysis, request.task());
  Json json = report.summary();
  json["path"] = request.params().model_path();
  json["sampleSizes"] = report.symbols().samples();
  json["unusedDims"] = Json::array();
  const std::vector<AskedSize>& dims = request.settings().requested.dims;
  for (const AskedSize& asked : dims) {
    if (!report.symbols().has(asked.symbol) && !analysis->sizes().has_symbol(asked.symbol))
      json["unusedDims"].push_back(asked.symbol);
  }
  if (!dims.empty() && json["unusedDims"].size() == dims.size())
    throw OptionError(analysis->sizes().describe_missing(dims.front().symbol));
  report.add_groups(json, grouping, depth);
  report.add_dtypes(json);
  report.add_peak(json);
  report.add_control_flow(json);
  report.add_duplicates(json);
  report.add_quantization(json);
  return json;
}

}  // namespace graphlens
