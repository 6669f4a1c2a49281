#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "core/analysis/input_shape.h"
#include "core/analysis/size_report.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/request.h"
#include "daemon/workspace/document.h"

namespace graphlens {
namespace {

constexpr std::size_t most_undecided = 100;

/// Here a shape that only gives numbers to open sizes asks for those, and so leaves their symbols in place.
AnalysisOptions with_shapes_as_dims(const Analysis& analysis) {
  const Index& index = analysis.index();
  AnalysisOptions options = analysis.options();
  std::map<ValueId, Dims> numbers;
  std::erase_if(options.input_shapes, [&](const InputShape& shape) {
    const ValueId input = require_input(index, shape.name);
    const Shape stated = stated_input_type(index, input).shape;
    return stated && numbers_of(shape.dims) && only_binds(stated, shape.dims) &&
           numbers.emplace(input, shape.dims).second;
  });
  for (const SizeSymbol& symbol : find_size_symbols(index, options).symbols) {
    std::optional<std::int64_t> size;
    for (const auto [input, axis] : symbol.places) {
      if (!numbers.contains(input)) continue;
      // Axes that share a name are given different sizes, so the name cannot stand for them.
      if (size && *size != numbers[input][axis].number()) return analysis.options();
      size = numbers[input][axis].number();
    }
    if (size) options.dims.push_back({symbol.name, {*size, *size}});
  }
  return options;
}

Json sizes_json(const Sizes& sizes, const auto& by_symbol) {
  Json json = Json::object();
  for (const auto& [symbol, size] : by_symbol)
    json[sizes.symbols()[static_cast<std::size_t>(symbol)].name] = size;
  return json;
}

Json point_json(const Sizes& sizes, const std::optional<Point>& point) {
  return point ? sizes_json(sizes, std::views::enumerate(*point)) : Json();
}

Json condition_json(const Analysis& analysis, const SizeCondition& condition) {
  Json json = located_json(analysis, at_node(analysis.index(), condition.node), condition.words);
  json["holds"] = condition.holds;
  json["reason"] = condition.explanation.reason;
  json["help"] = condition.explanation.cure;
  json["symbols"] = Json::array();
  for (const std::size_t symbol : condition.symbols)
    json["symbols"].push_back(analysis.sizes().symbols()[symbol].name);
  if (const auto& origin = condition.explanation.origin)
    json["origin"] = located_json(analysis, origin->at, origin->message);
  if (!condition.breach.empty()) json["failsAt"] = sizes_json(analysis.sizes(), condition.breach);
  return json;
}

void add_symbols(const Analysis& analysis, Json& result) {
  result["symbols"] = Json::object();
  for (const SizeSymbol& symbol : analysis.sizes().symbols()) {
    for (const auto [input, axis] : symbol.places)
      result["symbols"][symbol.name].push_back(Json::array({analysis.index()[input].name.text(), axis}));
  }
  result["assumptions"] = size_assumptions(analysis);
}

void add_undecided(const Analysis& analysis, Json& result) {
  const std::vector<UndecidedSize> undecided = undecided_sizes(analysis);
  result["undecidedTotal"] = undecided.size();
  result["undecided"] = Json::array();
  for (const auto& [node, reason] : undecided | std::views::take(most_undecided)) {
    const Anchor at = node ? at_node(analysis.index(), node) : Anchor();
    result["undecided"].emplace_back(located_json(analysis, at, reason))["reason"] = reason;
  }
}

Json model_sizes(Request& request) {
  const Snapshot& snapshot = request.snapshot();
  const AnalysisPtr analysis = snapshot.document->analyze(
      *snapshot.revision, with_shapes_as_dims(*request.analysis()), request.task());
  const Sizes& sizes = analysis->sizes();

  Json result{{"path", snapshot.document->path()},
              {"revision", request.revision()},
              {"conditions", Json::array()},
              {"branchConditions", Json::array()},
              {"warnings", Json::array()}};
  add_symbols(*analysis, result);
  AskedSizes asked = sizes.asked();
  for (const SizeCondition& condition : size_conditions(*analysis)) {
    const bool is_certain = condition.graph == main_graph;
    result[is_certain ? "conditions" : "branchConditions"].push_back(condition_json(*analysis, condition));
    for (const auto& [symbol, size] : condition.breach) {
      if (is_certain) asked[symbol] = SizeSteps{size, size};
    }
  }
  for (const SizeCondition& mixing : mixed_rows(*analysis))
    result["warnings"].push_back(condition_json(*analysis, mixing));
  add_undecided(*analysis, result);
  result["runsAtNoSize"] = sizes.always().solver->contradiction().has_value();
  result["example"] = point_json(sizes, sizes.nearest(AskedSizes(asked.size())));
  if (std::ranges::any_of(asked, [](const auto& range) { return range.has_value(); })) {
    const std::optional<Point> nearest = sizes.nearest(asked);
    result["nearest"] = point_json(sizes, nearest);
    result["meetsAsked"] =
        nearest && std::ranges::equal(asked, *nearest, [](const auto& range, std::int64_t size) {
          return !range || range->first == size;
        });
  }

  // Those that the conditions do not tell of.
  std::vector<Diagnostic> errors = request.review(*analysis);
  std::erase_if(errors, [&](const Diagnostic& diagnostic) {
    const bool is_told = diagnostic.code == Code::fixed_size || diagnostic.code == Code::size_limit ||
                         (sizes.never_runs() && diagnostic.code == Code::shape_mismatch);
    return diagnostic.severity != Severity::error || is_told;
  });
  errors.resize(std::min(errors.size(), most_undecided));
  result["errors"] = diagnostics_json(*analysis, errors);
  return result;
}

}  // namespace

Methods sizes_methods() { return {{.name = "model/sizes", .handle = model_sizes}}; }

}  // namespace graphlens
