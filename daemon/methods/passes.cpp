#include "daemon/methods/passes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/diff/diff.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/passes/fault_changes.h"
#include "core/passes/pipeline.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/methods/output.h"

namespace graphlens {
namespace {

Json option_json(const PassOption& option) {
  constexpr auto kinds = std::to_array<std::string_view>({"integer", "flag", "text"});
  return {{"name", option.name},
          {"type", kinds.at(static_cast<std::size_t>(option.kind))},
          {"summary", option.summary},
          {"default", option.default_value.empty() ? Json() : Json(option.default_value)}};
}

Json pass_json(const Pass& pass) {
  Json options = Json::array();
  for (const PassOption& option : pass.options) options.push_back(option_json(option));
  return {{"name", pass.name},      {"summary", pass.summary}, {"formats", Json::array()},
          {"lossy", pass.is_lossy}, {"steps", pass.steps},     {"options", std::move(options)}};
}

/// {"places"}; where the pass cannot run, that is null, and there is a "reason".
Json places_json(const Pass& pass, const Backend& backend, Request& request) {
  const auto cannot_run = [](std::string_view reason) {
    return Json{{"places", nullptr}, {"reason", reason}};
  };
  try {
    const AnalysisPtr& analysis = request.analysis();
    Pipeline pipeline(analysis, backend, request.task());
    const std::size_t places =
        pipeline.run(call_of(pass, {.input_shapes = analysis->options().input_shapes}));
    for (const Pipeline::Skipped& skipped : pipeline.skipped()) {
      if (skipped.is_refusal && skipped.pass == &pass) return cannot_run(skipped.reason);
    }
    return {{"places", places}};
  } catch (const OptionError& error) {
    return cannot_run(error.what());
  }
}

Json node_json(const Index& index, NodeId node) {
  return {
      {"name", name_json(index[node].name)}, {"op", index[node].op.text()}, {"nodeId", id_of(index, node)}};
}

Json skipped_json(const Index& index, std::span<const Pipeline::Skipped> all) {
  Json list = Json::array();
  for (const Pipeline::Skipped& skipped : all) {
    const NodeId node = skipped.node;
    list.push_back({{"node", node ? name_json(index[node].name) : Json()},
                    {"nodeId", node ? Json(id_of(index, node)) : Json()},
                    {"op", node ? Json(index[node].op.text()) : Json()},
                    {"pass", skipped.pass->name},
                    {"reason", skipped.reason},
                    {"refused", skipped.is_refusal}});
  }
  return list;
}

/// The passes of a request, run, and what they changed.
class Preview {
 public:
  explicit Preview(Request& request)
      : request_(&request),
        backend_(&backend_for(request.analysis()->model())),
        calls_(parse_pipeline(*backend_, fmt::to_string(fmt::join(request.params().texts("passes"), ",")),
                              request.analysis()->options().input_shapes)),
        original_(starting_point()),
        pipeline_(original_, *backend_, request.task(),
                  [this](const Pipeline::Step& step) { add_step(step); }) {
    for (const PassCall& call : calls_) pipeline_.run(call);
  }

  const Model& model() { return pipeline_.result()->model(); }

  Json to_json() {
    const Analysis& after = *pipeline_.result();
    if (steps_.size() != 1) compare(*original_, after);
    Json result = std::move(last_change_);
    result["steps"] = std::move(steps_);
    result["origins"] = origins_json(after.index());
    result["skipped"] = skipped_json(original_->index(), pipeline_.skipped());
    add_faults(result, after);
    return result;
  }

 private:
  /// Shapes that a pass is to write into the model must not be there before it.
  [[nodiscard]] AnalysisPtr starting_point() const {
    const auto sets_shapes = [](const PassCall& call) { return call.pass->takes_input_shapes; };
    const AnalysisPtr& analysis = request_->analysis();
    return std::ranges::any_of(calls_, sets_shapes) ? with_stated_shapes(analysis, request_->task())
                                                    : analysis;
  }

  void compare(const Analysis& before, const Analysis& after) {
    last_diff_ = diff_models(before, after, {}, request_->task());
    last_change_ = diff_json(before, after, last_diff_);
  }

  void add_step(const Pipeline::Step& step) {
    compare(*step.before, *step.after);
    Json entry{{"pass", step.pass->name}, {"places", step.places}, {"lossy", step.pass->is_lossy}};
    for (const char* field : {"added", "removed", "changed", "text"}) entry[field] = last_change_[field];
    steps_.push_back(std::move(entry));
  }

  /// Of each node that is new, or that stands for more than the one it was.
  [[nodiscard]] Json origins_json(const Index& index) const {
    Json list = Json::array();
    const auto add = [&](NodeId node, std::size_t least) {
      const std::vector<NodeId> sources = pipeline_.origins().of(index[node]);
      if (sources.size() < least) return;
      Json entry = node_json(index, node);
      Json& from = entry["from"] = Json::array();
      for (const NodeId source : sources) from.push_back(node_json(original_->index(), source));
      list.push_back(std::move(entry));
    };
    for (const NodeId node : last_diff_.added) add(node, 0);
    for (const NodeChange& change : last_diff_.changed) add(change.after, 2);
    return list;
  }

  void add_faults(Json& result, const Analysis& after) {
    const std::vector<Diagnostic> faults = request_->review(after);
    const FaultChanges changes =
        &after == original_.get()
            ? FaultChanges()
            : compare_faults(request_->review(*original_), faults, after.index(), pipeline_.origins());
    Json& introduced = result["introduced"] = diagnostics_json(after, changes.introduced);
    for (Json& hazard : diagnostics_json(*original_, pipeline_.reported()))
      introduced.push_back(std::move(hazard));
    result["resolved"] = diagnostics_json(*original_, changes.resolved);
    result["errors"] = count_errors(faults) + count_errors(pipeline_.reported());
  }

  Request* request_;
  const Backend* backend_;
  std::vector<PassCall> calls_;
  AnalysisPtr original_;
  Pipeline pipeline_;
  Json steps_ = Json::array();
  ModelDiff last_diff_;
  Json last_change_;
};

}  // namespace

Json list_passes(Request& request) {
  const Backend* chosen = request.params().has("path") ? &backend_for(request.analysis()->model()) : nullptr;
  std::vector<const Pass*> listed;
  Json passes = Json::array();
  for (const Backend* backend : backends()) {
    if (chosen != nullptr && backend != chosen) continue;
    for (const Pass* pass : passes_of(*backend)) {
      const auto position = static_cast<std::size_t>(std::ranges::find(listed, pass) - listed.begin());
      if (position == listed.size()) {
        listed.push_back(pass);
        passes.push_back(pass_json(*pass));
      }
      passes[position]["formats"].push_back(backend->dialect().name());
      if (chosen != nullptr) passes[position].update(places_json(*pass, *backend, request));
    }
  }
  return {{"passes", std::move(passes)}};
}

Json preview_passes(Request& request) { return Preview(request).to_json(); }

Json apply_passes(Request& request) {
  const Output output(request);
  Preview preview(request);
  // First, as the output may be the very file that the original's weights are read from.
  Json result = preview.to_json();
  result.update(output.write(preview.model()));
  return result;
}

}  // namespace graphlens
