#include <algorithm>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/ci.h"
#include "clients/cli/report/targets.h"
#include "clients/cli/report/text.h"
#include "clients/cli/watch.h"
#include "clients/cli/wording.h"
#include "protocol/error.h"

namespace graphlens::cli {
namespace {

DisplayLimit display_limit(const Invocation& call) {
  constexpr std::size_t all = std::numeric_limits<std::int32_t>::max();
  DisplayLimit limit;
  if (call.params.contains("all")) limit = {.errors = all, .others = all, .is_brief = false};
  limit.with_notes = !call.params.contains("quiet");
  limit.with_warnings = limit.with_notes || call.params.contains("strict");
  return limit;
}

/// The parameters that each model is checked with.
Json request_params(const Invocation& call) {
  Json params = call.params;
  for (const char* own : {"paths", "watch", "strict", "all", "quiet"}) params.erase(own);
  if (call.format == "text") {
    params["excerpts"] = display_limit(call).errors;
    // To tell what a save broke, a watch needs even those that it does not show.
    if (!call.params.contains("watch")) params["limit"] = display_limit(call).errors;
  }
  return params;
}

/// One run of `check` over many paths. What fails for one of them does not stop the rest.
class CheckRun {
 public:
  explicit CheckRun(Invocation& call) : call_(&call), params_(request_params(call)) {}

  Exit run() {
    std::vector<std::string> models;
    for (const Json& path : call_->params.at("paths")) {
      attempt([&] { add_models(path.get<std::string>(), models); });
    }
    if (call_->params.contains("watch") && !models.empty())
      watch(*call_, models, params_, display_limit(*call_));

    // The daemon works on several models while the answer for one is shown.
    constexpr std::size_t most_under_way = 3;
    for (std::size_t at = 0, sent = 0; at < models.size(); ++at) {
      for (; models.size() > 1 && sent < std::min(at + most_under_way, models.size()); ++sent)
        attempt([&] { call_->client.send_ahead("model/check", params_for(models[sent])); });
      call_->client.progress().begin_step(shown_path(models[at]), at, models.size());
      attempt([&] { check(models[at]); });
    }
    call_->client.progress().hide();
    report_unused_dims();
    if (!results_.empty() || exit_ != Exit::failure) finish();
    return exit_;
  }

 private:
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const DaemonFrozen&) {
      throw;
    } catch (const std::runtime_error& failure) {
      // One bad setting fails every model in the same words.
      if (!failures_.insert(failure.what()).second) return;
      call_->client.progress().hide();
      exit_ = std::max(exit_, report_failure(call_->err, failure));
      call_->err.flush();
    }
  }

  void add_models(const std::string& path, std::vector<std::string>& models) {
    if (std::error_code error; !std::filesystem::is_directory(path, error)) {
      models.push_back(path);
      return;
    }
    call_->client.progress().begin_step("searching " + shown_path(path));
    const Json found = call_->client.call("folder/models", {{"path", path}});
    if (found.at("paths").empty()) throw RpcError(ErrorCode::no_match, "no models found in " + path);
    for (const Json& model : found.at("paths")) models.push_back(model.get<std::string>());
  }

  const Json& params_for(const std::string& path) {
    params_["path"] = path;
    return params_;
  }

  void check(const std::string& path) {
    Json result = call_->client.call("model/check", params_for(path));
    const Json& counts = result.at("counts");
    const bool fails =
        counts.at("error") != 0 || (call_->params.contains("strict") && counts.at("warning") != 0);
    if (fails) exit_ = std::max(exit_, Exit::findings);
    for (const auto& [severity, count] : counts.items()) {
      totals_[severity] = totals_.value(severity, 0UZ) + count.get<std::size_t>();
    }

    call_->client.progress().hide();
    if (call_->format == "text" && (fails || !call_->params.contains("quiet"))) {
      show_diagnostics(call_->out, result, display_limit(*call_));
      show_verdict(call_->out, result);
      call_->out.line();
      show_target_verdicts(call_->out, result);
    } else if (call_->format == "github") {
      show_github_annotations(call_->out, result, display_limit(*call_));
    }
    call_->out.flush();
    results_.push_back(std::move(result));
  }

  /// One model may well lack a size that another has. A name that none has is probably mistyped.
  void report_unused_dims() {
    const Json& asked = results_.empty() ? results_ : items_of(results_.front(), "dims");
    std::size_t unused = 0;
    for (const Json& name : asked) {
      const auto lacks_it = [&](const Json& result) {
        return std::ranges::contains(items_of(result, "unusedDims"), name);
      };
      if (!std::ranges::all_of(results_, lacks_it)) continue;
      const bool fails = ++unused == asked.size();
      call_->err.write(fails ? "error" : "warning", fails ? Style::error : Style::warning);
      call_->err.line(": no model has an open size named '" + name.get<std::string>() +
                      "'; `graphlens sizes` lists a model's");
      if (fails || call_->params.contains("strict"))
        exit_ = std::max(exit_, fails ? Exit::failure : Exit::findings);
    }
    call_->err.flush();
  }

  void finish() {
    Terminal& out = call_->out;
    if (call_->format == "json") {
      out.json({{"models", std::move(results_)}});
    } else if (call_->format == "sarif") {
      out.json(sarif_log(results_, call_->client.call("code/list", Json::object()).at("codes")));
    } else if (call_->format == "text" && results_.size() > 1 && !call_->params.contains("quiet")) {
      out.line().write(counted(results_.size(), "model"), Style::bold).write(": ");
      show_counts(out, totals_);
      out.line();
    }
  }

  Invocation* call_;
  Json params_;
  Json results_ = Json::array();
  Json totals_ = Json::object();
  std::set<std::string> failures_;
  Exit exit_ = Exit::ok;
};

Exit run_check(Invocation& call) {
  if (call.params.contains("watch") && call.format != "text" && call.format != "json") {
    throw UsageError("--watch works with --format text or json only");
  }
  return CheckRun(call).run();
}

Option flag(std::string_view name, std::string_view help) {
  return {.name = name, .field = name.substr(2), .takes = Takes::nothing, .help = help};
}

}  // namespace

Commands check_commands() {
  return {{.name = "check",
           .summary = "Report every fault of each model",
           .examples = {"graphlens check model.onnx", "graphlens check --watch model.onnx",
                        "graphlens check frozen.pb saved_model/ compiled.om",
                        "graphlens check model.onnx --input-shape image=1,3,224,224",
                        "graphlens check model.onnx --dim batch=1..8,sequence=1..512",
                        "graphlens check model.onnx --target onnxruntime@1.20 --target tensorrt",
                        "graphlens check models/ --target onnxruntime --strict --format sarif"},
           .options = {{.name = "PATH",
                        .field = "paths",
                        .takes = Takes::paths,
                        .help = "Models, and folders to search for models",
                        .required = true},
                       flag("--watch", "Keep running, and show what each save breaks and cures"),
                       flag("--strict", "Exit with 1 on warnings too"),
                       flag("--weights", "Read the weights, for NaN, infinity and float16 overflow"),
                       flag("--all", "Show every diagnostic in full, and sum none up"),
                       {.name = "-q,--quiet",
                        .field = "quiet",
                        .takes = Takes::nothing,
                        .help = "Show only what fails the check: errors, and with --strict warnings"},
                       target_option(),
                       input_shape_option(),
                       dim_option()},
           .run = run_check,
           .extra_formats = {"sarif", "github"}}};
}

}  // namespace graphlens::cli
