#include "daemon/methods/passes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/config/config_error.h"
#include "core/diff/diff.h"
#include "core/index/labels.h"
#include "core/ir/walk.h"
#include "core/ops/dialect.h"
#include "core/passes/fault_changes.h"
#include "core/passes/pipeline.h"
#include "core/passes/registry.h"
#include "core/policy/target_check.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/methods/output.h"
#include "frontends/formats.h"
#include "frontends/targets/target_file.h"

namespace graphlens {
namespace {

constexpr std::size_t most_in_brief = 30;

Json option_json(const PassOption& option) {
  constexpr auto kinds = std::to_array<std::string_view>({"integer", "flag", "text", "path"});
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
  } catch (const ConfigError& error) {
    return cannot_run(error.what());
  }
}

Json node_json(const Index& index, NodeId node) {
  Json json;
  json.emplace("name", name_json(index[node].name));
  json.emplace("op", index[node].op.text());
  json.emplace("nodeId", id_of(index, node));
  return json;
}

Json skip_json(const Index& index, const Pipeline::Skipped& skipped) {
  const NodeId node = skipped.node;
  Json json;
  json.emplace("node", node ? name_json(index[node].name) : Json());
  json.emplace("nodeId", node ? Json(id_of(index, node)) : Json());
  json.emplace("op", node ? Json(index[node].op.text()) : Json());
  json.emplace("pass", skipped.pass->name);
  json.emplace("reason", skipped.reason);
  json.emplace("refused", skipped.is_refusal);
  return json;
}

std::vector<PassCall> requested_passes(const Params& params, const Analysis& analysis) {
  std::vector<PassCall> calls =
      parse_pipeline(backend_for(analysis.model()), fmt::to_string(fmt::join(params.texts("passes"), ",")),
                     analysis.options().input_shapes);
  resolve_paths(calls, params.has("folder")
                           ? params.path("folder")
                           : std::filesystem::path(analysis.model().path).parent_path().native());
  return calls;
}

/// Shapes that a pass is to write into the model must not be there before it.
AnalysisPtr starting_point(const AnalysisPtr& analysis, std::span<const PassCall> calls, const Task& task) {
  const auto sets_shapes = [](const PassCall& call) { return call.pass->takes_input_shapes; };
  return std::ranges::any_of(calls, sets_shapes) ? with_stated_shapes(analysis, task) : analysis;
}

/// The passes of a request, run, and what they changed.
class Preview {
 public:
  explicit Preview(Request& request)
      : request_(&request),
        backend_(&backend_for(request.analysis()->model())),
        calls_(requested_passes(request.params(), *request.analysis())),
        is_brief_(request.params().flag("brief")),
        original_(starting_point(request.analysis(), calls_, request.task())),
        result_(original_),
        pipeline_(original_, *backend_, request.task(),
                  [this](const Pipeline::Step& step) { add_step(step); }) {
    for (const PassCall& call : calls_) {
      report_unsupported_ops(*call.pass);
      pipeline_.run(call);
    }
    if (is_brief_) result_ = pipeline_.result();
  }

  [[nodiscard]] const Model& model() const { return result_->model(); }
  [[nodiscard]] bool is_brief() const { return is_brief_; }

  /// Whether a pass that converts has refused, so that the result is not of the format that was asked for.
  [[nodiscard]] bool is_unconverted() const {
    return std::ranges::any_of(pipeline_.skipped(), [&](const Pipeline::Skipped& skipped) {
      return skipped.is_refusal && skipped.pass->target != nullptr &&
             &skipped.pass->target() != &pipeline_.backend();
    });
  }

  /// The fields of `model/diff`, and "origins".
  void add_change(Json& json) {
    if (is_brief_ || steps_.size() != 1) diff_ = diff_models(*original_, *result_, {}, request_->task());
    json = diff_json(*original_, *result_, diff_);
    add_origins(json);
  }

  /// All other fields.
  void add_outcome(Json& json) {
    json["steps"] = std::move(steps_);
    json["converted"] = model().dialect != original_->model().dialect;
    add_skipped(json);
    add_faults(json);
  }

 private:
  /// A pipeline that stands for a converter also names the ops that the converter lacks.
  void report_unsupported_ops(const Pass& pass) {
    if (pass.steps.empty()) return;
    for (const std::string_view name : builtin_target_names()) {
      const auto target = builtin_target(name);
      if (target->converter != nullptr && target->converter->pipeline == pass.name)
        pipeline_.report(unsupported_ops(*pipeline_.result(), *target, request_->task()));
    }
  }

  void add_step(const Pipeline::Step& step) {
    Json& entry = steps_.emplace_back();
    if (!is_brief_) {
      const AnalysisPtr before = result_;
      result_ =
          std::make_shared<const Analysis>(step.result, before->options(), before.get(), request_->task());
      diff_ = diff_models(*before, *result_, {}, request_->task());
      entry = diff_json(*before, *result_, diff_);
    }
    entry["pass"] = step.pass->name;
    entry["places"] = step.places;
    entry["lossy"] = step.pass->is_lossy;
    entry["nodes"] = count_nodes(step.result->main);
  }

  /// Counts the items under "totals", and gives those that are to be listed.
  template <class Item>
  std::span<const Item> listed(Json& json, const char* field, const std::vector<Item>& items) const {
    json["totals"][field] = items.size();
    return std::span(items).first(is_brief_ ? std::min(items.size(), most_in_brief) : items.size());
  }

  /// Of each node that is new, or that stands for more than the one it was.
  void add_origins(Json& json) const {
    const Index& index = result_->index();
    std::vector<NodeId> nodes = diff_.added;
    for (const NodeChange& change : diff_.changed) {
      if (pipeline_.origins().of(index[change.after]).size() > 1) nodes.push_back(change.after);
    }
    Json list = Json::array();
    for (const NodeId node : listed(json, "origins", nodes)) {
      Json& from = list.emplace_back(node_json(index, node))["from"] = Json::array();
      for (const NodeId source : pipeline_.origins().of(index[node]))
        from.push_back(node_json(original_->index(), source));
    }
    json["origins"] = std::move(list);
  }

  void add_skipped(Json& json) const {
    std::vector<const Pipeline::Skipped*> all;
    all.reserve(pipeline_.skipped().size());
    for (const Pipeline::Skipped& skipped : pipeline_.skipped()) all.push_back(&skipped);
    std::ranges::stable_partition(all, &Pipeline::Skipped::is_refusal);
    Json list = Json::array();
    for (const Pipeline::Skipped* skipped : listed(json, "skipped", all))
      list.push_back(skip_json(original_->index(), *skipped));
    json["skipped"] = std::move(list);
  }

  void add_faults(Json& json) const {
    std::vector<Diagnostic> faults = request_->review(*result_);
    const FaultChanges changes = result_ == original_ ? FaultChanges()
                                                      : compare_faults(request_->review(*original_), faults,
                                                                       result_->index(), pipeline_.origins());
    Json introduced = diagnostics_json(*result_, listed(json, "introduced", changes.introduced));
    for (Json& hazard : diagnostics_json(*original_, pipeline_.reported()))
      introduced.push_back(std::move(hazard));
    json["totals"]["introduced"] = changes.introduced.size() + pipeline_.reported().size();
    json["introduced"] = std::move(introduced);
    json["resolved"] = diagnostics_json(*original_, listed(json, "resolved", changes.resolved));
    // Under the converter's target, the result's own review has some of the reported errors too.
    const auto is_reported = [&](const Diagnostic& fault) {
      return std::ranges::contains(pipeline_.reported(), fault.message, &Diagnostic::message);
    };
    std::erase_if(faults, is_reported);
    json["errors"] = count_errors(faults) + count_errors(pipeline_.reported());
  }

  Request* request_;
  const Backend* backend_;
  std::vector<PassCall> calls_;
  bool is_brief_;
  AnalysisPtr original_;
  AnalysisPtr result_;
  Pipeline pipeline_;
  Json steps_ = Json::array();
  /// The last one made.
  ModelDiff diff_;
};

}  // namespace

BeforeAndAfter run_requested_passes(const Params& params, const AnalysisPtr& analysis, const Task& task) {
  const std::vector<PassCall> calls = requested_passes(params, *analysis);
  const AnalysisPtr before = starting_point(analysis, calls, task);
  Pipeline pipeline(before, backend_for(analysis->model()), task);
  for (const PassCall& call : calls) pipeline.run(call);
  return {before, pipeline.result()};
}

std::vector<std::optional<FileStamp>> stamps_of_pass_files(const Params& params, const Analysis& analysis) {
  std::vector<std::optional<FileStamp>> stamps;
  for (const PassCall& call : requested_passes(params, analysis)) {
    for (const PassOption& option : call.pass->options) {
      if (option.kind == PassOption::Kind::path && call.options.has(option.name))
        stamps.push_back(stamp_of(std::string(call.options.text(option.name))));
    }
  }
  return stamps;
}

Json list_passes(Request& request) {
  const Backend* chosen = request.params().has("path") ? &backend_for(request.analysis()->model()) : nullptr;
  std::vector<const Pass*> listed;
  Json passes = Json::array();
  for (const Backend* backend : backends()) {
    if (chosen != nullptr && backend != chosen) continue;
    for (const Pass* pass : passes_of(*backend)) {
      const auto position =
          static_cast<std::size_t>(std::ranges::find(listed, pass->name, &Pass::name) - listed.begin());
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

Json preview_passes(Request& request) {
  Preview preview(request);
  Json result;
  preview.add_change(result);
  preview.add_outcome(result);
  return result;
}

Json apply_passes(Request& request) {
  const Output output(request);
  Preview preview(request);
  // First, as the output may be the very file that the original's weights are read from.
  Json result;
  if (!preview.is_brief()) preview.add_change(result);
  preview.add_outcome(result);
  result.update(preview.is_unconverted() ? Json{{"output", nullptr}, {"files", Json::array()}}
                                         : output.write(preview.model()));
  return result;
}

}  // namespace graphlens
