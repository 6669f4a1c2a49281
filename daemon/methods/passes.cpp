#include "daemon/methods/passes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/analysis/sizes.h"
#include "core/config/entry.h"
#include "core/cost/weights.h"
#include "core/diff/diff.h"
#include "core/index/labels.h"
#include "core/ir/walk.h"
#include "core/ops/dialect.h"
#include "core/passes/batch.h"
#include "core/passes/fault_changes.h"
#include "core/passes/pipeline.h"
#include "core/passes/registry.h"
#include "core/policy/target_check.h"
#include "core/query/summary.h"
#include "daemon/config/settings.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/diff.h"
#include "daemon/methods/output.h"
#include "daemon/methods/run.h"
#include "daemon/methods/waste.h"
#include "daemon/rpc/input_shapes.h"
#include "frontends/formats.h"
#include "frontends/targets/target_file.h"
#include "frontends/targets/targets.h"

namespace graphlens {
namespace {

constexpr std::size_t most_in_brief = 30;
constexpr std::size_t most_lines_in_brief = 10'000;

Json model_size_json(const Analysis& analysis) {
  return {{"nodes", summarise_model(analysis.index()).nodes},
          {"weightBytes", total_of(list_weights(analysis, format_of(analysis.model()).cost_rules())).bytes}};
}

Json node_reference(const Index& index, NodeId node) {
  Json json;
  json.emplace("name", name_json(index[node].name));
  json.emplace("op", index[node].op.text());
  json.emplace("nodeId", id_of(index, node));
  return json;
}

Json skip_json(const Index& index, const Pipeline::Skipped& skipped) {
  Json json = node_fields_json(index, skipped.node);
  json.emplace("pass", skipped.pass->name);
  json.emplace("reason", skipped.reason);
  json.emplace("refused", skipped.is_refusal);
  return json;
}

/// A table under `[passes]` that no pass reads would be ignored. Checks need none of them, and so go on.
void require_settings_are_read(const Entry& settings) {
  constexpr auto readers = std::to_array<std::string_view>({"fuse-scopes"});
  std::vector<std::string_view> names;
  for (const Backend* backend : backends()) {
    for (const Pass* pass : passes_of(*backend)) names.push_back(pass->name);
  }
  for (const Entry& table : settings.table()) {
    if (!std::ranges::contains(names, table.key)) table.fail(not_among(table.key, "a pass", names));
    if (std::ranges::contains(readers, table.key) || table.table().empty()) continue;
    table.fail(
        fmt::format("{0} reads no settings from this file; give it options as {0}:key=value", table.key));
  }
}

/// A pass's own shapes win over those of the configuration, but must not drop one of the request.
void require_shapes_agree(const PassCall& call, std::span<const InputShape> requested, const Model& model) {
  if (call.options.input_shapes.empty()) return;
  for (const InputShape& shape : requested) {
    const Name input = input_meant_by(model, shape.name);
    for (const InputShape& own : call.options.input_shapes) {
      if (own.dims == shape.dims || input.empty() || input_meant_by(model, own.name) != input) continue;
      throw OptionError(fmt::format("input '{}' is given two different shapes, by {} and by --input-shape",
                                    shape.name, call.pass->name));
    }
  }
}

std::vector<PassCall> requested_passes(const Params& params, const Analysis& analysis, const Task& task) {
  std::vector<PassCall> calls =
      parse_pipeline(backend_for(analysis.model()), fmt::to_string(fmt::join(params.texts("passes"), ",")),
                     analysis.given_shapes());
  if (const auto& settings = analysis.options().pass_settings) require_settings_are_read(*settings);
  const std::vector<InputShape> requested = input_shapes_in(params, "inputShapes");
  for (const PassCall& call : calls) require_shapes_agree(call, requested, analysis.model());
  resolve_paths(calls, params.has("folder")
                           ? params.path("folder")
                           : std::filesystem::path(analysis.model().path).parent_path().native());
  for (PassCall& call : calls)
    call.options.measure = [params, task](const Analysis& model) {
      return measure_ranges(params, model, task);
    };
  return calls;
}

bool edits_interface(const Pass& pass) { return pass.takes_input_shapes || pass.takes_any_keys; }

bool sets_shapes(const PassCall& call) { return call.pass->takes_input_shapes; }

/// Who gives `apply` an input's shape wants a model of that shape. Shapes from the configuration are only
/// tried.
std::vector<PassCall> passes_to_apply(Request& request) {
  std::vector<PassCall> calls = requested_passes(request.params(), *request.analysis(), request.task());
  const AnalysisOptions& requested = request.settings().requested;
  std::vector<InputShape> shapes =
      Sizes(request.analysis()->index(), requested).with_asked_numbers().input_shapes;
  if (!shapes.empty() && std::ranges::none_of(calls, sets_shapes)) {
    const Pass& pass = find_pass(backend_for(request.analysis()->model()), "set-input-shapes");
    calls.insert(calls.begin(), call_of(pass, {.input_shapes = std::move(shapes)}));
  }
  return calls;
}

/// Shapes that a pass is to write into the model must not be there before it. Nor can they follow an input
/// that is renamed.
AnalysisPtr starting_point(const AnalysisPtr& analysis, std::span<const PassCall> calls, const Task& task) {
  return std::ranges::any_of(calls, [](const PassCall& call) { return edits_interface(*call.pass); })
             ? with_stated_shapes(analysis, task)
             : analysis;
}

/// The passes of a request, run, and what they changed.
class Preview {
 public:
  Preview(Request& request, std::vector<PassCall> calls)
      : request_(&request),
        backend_(&backend_for(request.analysis()->model())),
        calls_(std::move(calls)),
        is_brief_(request.params().flag("brief")),
        original_(starting_point(request.analysis(), calls_, request.task())),
        result_(original_),
        pipeline_(original_, *backend_, request.task(),
                  [this](const Pipeline::Step& step) { add_step(step); }) {
    for (const PassCall& call : calls_) {
      report_unsupported_ops(*call.pass);
      pipeline_.run(call);
      // An error that one pass brings in, the next may take out; so passes are judged together.
      const bool is_last = &call == &calls_.back();
      if (is_last || (&call + 1)->pass->imitates_converter != call.pass->imitates_converter)
        judge(*call.pass);
    }
    if (is_brief_) result_ = pipeline_.result();
  }

  [[nodiscard]] const Analysis& analysis() const { return *result_; }
  [[nodiscard]] const Model& model() const { return result_->model(); }
  [[nodiscard]] bool is_brief() const { return is_brief_; }

  /// Why the result must not be written; empty if it may be.
  [[nodiscard]] std::string obstacle() const {
    if (!new_error_.empty()) return fmt::format("the result has a new error: {}", new_error_);
    if (const Diagnostic* misfit = exposed_misfit())
      return fmt::format("runtimes may refuse to load the model at these shapes: {}", misfit->message);
    for (const Pipeline::Skipped& skipped : pipeline_.skipped()) {
      if (!skipped.is_refusal) continue;
      if (skipped.pass->target != nullptr && &skipped.pass->target() != &pipeline_.backend())
        return "the model was not converted";
      if ((result_ == original_ || edits_interface(*skipped.pass)) &&
          std::ranges::contains(calls_, skipped.pass, &PassCall::pass))
        return fmt::format("{} did not run", skipped.pass->name);
    }
    return {};
  }

  /// The fields of `model/diff`, and "origins".
  void add_change(Json& json) {
    if (is_brief_) {
      diff_ = diff_models(*original_, *result_, {.is_rewrite = true, .most_lines = most_lines_in_brief},
                          request_->task());
      json = diff_json(*original_, *result_, diff_, most_in_brief);
    } else {
      if (steps_.size() != 1)
        diff_ = diff_models(*original_, *result_, {.is_rewrite = true}, request_->task());
      json = diff_json(*original_, *result_, diff_);
    }
    add_origins(json);
  }

  /// All other fields.
  void add_outcome(Json& json) {
    json["steps"] = std::move(steps_);
    json["converted"] = model().dialect != original_->model().dialect;
    json["before"] = model_size_json(*original_);
    json["after"] = model_size_json(*result_);
    add_skipped(json);
    add_faults(json);
  }

 private:
  /// A runtime may load a model that runs at no size, but only while its sizes are open.
  [[nodiscard]] const Diagnostic* exposed_misfit() const {
    if (std::ranges::none_of(calls_, sets_shapes) || calls_.back().pass->imitates_converter ||
        dynamic_cast<const ResizeBackend*>(backend_) == nullptr)
      return nullptr;
    const auto found = std::ranges::find_if(faults_, [](const Diagnostic& fault) {
      return fault.code == Code::shape_mismatch && fault.severity == Severity::error;
    });
    return found != faults_.end() ? &*found : nullptr;
  }

  /// Looks for errors that have come in since the last call. Those of a converter's imitation are expected.
  void judge(const Pass& last) {
    const AnalysisPtr& result = pipeline_.result();
    if (result == original_) return;
    faults_ = request_->review(*result);
    changes_ = compare_faults(request_->review(*original_), faults_, result->index(), pipeline_.origins());
    for (const Diagnostic& fault : changes_.introduced) {
      const bool is_new = fault.severity == Severity::error && seen_errors_.insert(fault.message).second;
      if (is_new && !last.imitates_converter && new_error_.empty()) new_error_ = fault.message;
    }
  }

  /// A converter's pipeline also shows what its target's file refuses, and a single step its own part of
  /// that.
  void report_unsupported_ops(const Pass& pass) {
    if (!pass.imitates_converter) return;
    for (const TargetCode& code : target_code()) {
      if (code.converter == nullptr || code.name != converter_of(pass)) continue;
      const auto target = builtin_target(code.name);
      if (!target->describes(pipeline_.result()->model())) continue;
      std::vector<Diagnostic> found = unsupported_ops(*pipeline_.result(), *target, request_->task());
      if (pass.name != code.converter->pipeline)
        std::erase_if(found, [&](const Diagnostic& one) { return !code.step_reports(pass.name, one); });
      pipeline_.report(std::move(found));
    }
  }

  void add_step(const Pipeline::Step& step) {
    Json& entry = steps_.emplace_back();
    if (!is_brief_) {
      const AnalysisPtr before = result_;
      result_ =
          std::make_shared<const Analysis>(step.result, before->options(), before.get(), request_->task());
      diff_ = diff_models(*before, *result_, {.is_rewrite = true}, request_->task());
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
      Json& from = list.emplace_back(node_reference(index, node))["from"] = Json::array();
      for (const NodeId source : pipeline_.origins().of(index[node]))
        from.push_back(node_reference(original_->index(), source));
    }
    json["origins"] = std::move(list);
  }

  void add_skipped(Json& json) const {
    std::vector<const Pipeline::Skipped*> all;
    all.reserve(pipeline_.skipped().size());
    for (const Pipeline::Skipped& skipped : pipeline_.skipped()) all.push_back(&skipped);
    // What concerns the whole model comes first.
    std::ranges::stable_sort(all, {}, [](const Pipeline::Skipped* skipped) {
      return std::pair(!skipped->is_refusal, static_cast<bool>(skipped->node));
    });
    Json list = Json::array();
    for (const Pipeline::Skipped* skipped : listed(json, "skipped", all))
      list.push_back(skip_json(original_->index(), *skipped));
    json["skipped"] = std::move(list);
  }

  void add_faults(Json& json) const {
    std::vector<Diagnostic> faults = result_ == original_ ? request_->review(*result_) : faults_;
    std::vector<Diagnostic> worst_first = changes_.introduced;
    std::ranges::stable_sort(worst_first, {}, &Diagnostic::severity);
    Json introduced =
        diagnostics_json(*result_, listed(json, "introduced", is_brief_ ? worst_first : changes_.introduced));
    for (Json& hazard : diagnostics_json(*original_, pipeline_.reported()))
      introduced.push_back(std::move(hazard));
    json["totals"]["introduced"] = changes_.introduced.size() + pipeline_.reported().size();
    json["introduced"] = std::move(introduced);
    add_resolved(json);
    // Under the converter's target, the result's own review has some of the reported errors too.
    std::unordered_set<std::string_view> reported;
    for (const Diagnostic& fault : pipeline_.reported()) reported.insert(fault.message);
    std::erase_if(faults, [&](const Diagnostic& fault) { return reported.contains(fault.message); });
    json["errors"] = count_errors(faults) + count_errors(pipeline_.reported());
    std::unordered_set<std::string_view> is_new;
    for (const Diagnostic& fault : changes_.introduced) is_new.insert(fault.message);
    std::erase_if(faults, [&](const Diagnostic& fault) {
      return fault.severity != Severity::error || is_new.contains(fault.message);
    });
    json["remainingErrors"] = diagnostics_json(*result_, listed(json, "remainingErrors", faults));
  }

  void add_resolved(Json& json) const {
    std::vector<Diagnostic> resolved = changes_.resolved;
    if (const Waste waste = is_brief_ ? sum_up_waste(resolved) : Waste(); !waste.codes.empty()) {
      json["resolvedWaste"] = waste.summary;
      std::erase_if(resolved,
                    [&](const Diagnostic& fault) { return std::ranges::contains(waste.codes, fault.code); });
    }
    json["resolved"] = diagnostics_json(*original_, listed(json, "resolved", resolved));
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
  // As of the last `judge`.
  std::vector<Diagnostic> faults_;
  FaultChanges changes_;
  std::unordered_set<std::string> seen_errors_;
  /// The first for which no converter is to blame.
  std::string new_error_;
};

}  // namespace

BeforeAndAfter run_requested_passes(const Params& params, const AnalysisPtr& analysis, const Task& task,
                                    Json* skipped) {
  const std::vector<PassCall> calls = requested_passes(params, *analysis, task);
  const AnalysisPtr before = starting_point(analysis, calls, task);
  Pipeline pipeline(before, backend_for(analysis->model()), task);
  for (const PassCall& call : calls) pipeline.run(call);
  for (const bool is_refusal : {true, false}) {
    for (const Pipeline::Skipped& each : pipeline.skipped()) {
      if (skipped != nullptr && each.is_refusal == is_refusal && skipped->size() < most_in_brief)
        skipped->push_back(skip_json(before->index(), each));
    }
  }
  return {before, pipeline.result()};
}

std::vector<std::optional<FileStamp>> stamps_of_pass_files(const Params& params, const Analysis& analysis) {
  std::vector<std::optional<FileStamp>> stamps;
  for (const PassCall& call : requested_passes(params, analysis, {})) {
    for (const PassOption& option : call.pass->options) {
      if (option.kind == PassOption::Kind::path && call.options.has(option.name))
        stamps.push_back(stamp_of(std::string(call.options.text(option.name))));
    }
  }
  return stamps;
}

Json preview_passes(Request& request) {
  Preview preview(request, requested_passes(request.params(), *request.analysis(), request.task()));
  Json result;
  preview.add_change(result);
  preview.add_outcome(result);
  return result;
}

Json apply_passes(Request& request) {
  const Output output(request);
  std::vector<PassCall> calls = passes_to_apply(request);
  bool was_calibrated = false;
  for (PassCall& call : calls) {
    call.options.measure = [&was_calibrated, measure = call.options.measure](const Analysis& model) {
      was_calibrated = true;
      return measure(model);
    };
  }
  Preview preview(request, std::move(calls));
  // First, as the output may be the very file that the original's weights are read from.
  Json result;
  if (!preview.is_brief()) preview.add_change(result);
  preview.add_outcome(result);
  const std::string obstacle = preview.obstacle();
  if (obstacle.empty() && !passes_verification(request, preview.analysis(), result, was_calibrated))
    return result;
  result.update(obstacle.empty()
                    ? output.write(preview.model())
                    : Json{{"output", nullptr}, {"files", Json::array()}, {"notWritten", obstacle}});
  return result;
}

}  // namespace graphlens
