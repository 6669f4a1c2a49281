#include "daemon/methods/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/io/atomic_file.h"
#include "core/ops/dialect.h"
#include "daemon/methods/output_name.h"
#include "daemon/rpc/peer.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "daemon/workspace/formats.h"
#include "daemon/workspace/known_models.h"
#include "frontends/formats.h"
#include "os/process.h"

namespace graphlens {
namespace {

/// As it is now, so that no client has to send it. Nothing if the process is hidden from us.
std::optional<unsigned> umask_of(int process) {
  const std::string mask = process_status(process, "Umask");
  if (mask.empty()) return std::nullopt;
  return std::stoul(mask, nullptr, 8);
}

WeightStorage storage_of(const Params& params) {
  const std::optional<std::string> choice = params.optional_text("externalData");
  if (!choice) return WeightStorage::as_read;
  if (choice != "always" && choice != "never") Params::reject("externalData", "must be always or never");
  return choice == "always" ? WeightStorage::external : WeightStorage::embedded;
}

}  // namespace

const Backend& backend_for(const Model& model) {
  if (!model.syntax_errors.empty()) {
    const SyntaxError& first = model.syntax_errors.front();
    throw RpcError(ErrorCode::model_has_errors,
                   fmt::format("{} cannot be changed while it has a syntax error, as on line {}: {}",
                               model.path, first.where.begin.line, first.message));
  }
  for (const Backend* backend : backends()) {
    if (&backend->dialect() == model.dialect) return *backend;
  }
  throw RpcError(ErrorCode::request_failed,
                 fmt::format("{} models cannot be changed", model.dialect->name()));
}

WriteRequest write_request_of(Request& request) {
  const Params& params = request.params();
  WriteRequest target{
      .path = params.path("output"),
      .force = params.flag("force"),
      .umask = umask_of(request.peer()->client().id),
      .known_models = known_models(request.services().workspace, params.model_path(), request.task()),
      .task = request.task()};
  require_file_name(target.path);
  // Whether a folder will do depends on the format.
  std::error_code error;
  if (!std::filesystem::is_directory(target.path, error)) {
    require_replaceable(target.path, target.force);
  } else if (const std::string file = file_of_model(target.path); file != target.path) {
    require_replaceable(file, target.force);
  }
  return target;
}

Output::Output(Request& request) : request_(&request), target_(write_request_of(request)) {
  target_.weights = storage_of(request.params());
}

Json Output::write(const Model& model) const {
  require_name_fits(target_.path, model.dialect->name());
  WriteRequest target = target_;
  target.original = request_->snapshot().revision->source;
  const WriteResult result = backend_for(model).writer().write(model, target);
  Json files = Json::array();
  for (const WrittenFile& file : result.files) files.push_back({{"path", file.path}, {"bytes", file.size}});
  return {{"output", target.path},
          {"files", std::move(files)},
          {"removedFiles", result.removed},
          {"notes", result.notes}};
}

AnalysisPtr with_stated_shapes(const AnalysisPtr& analysis, const Task& task) {
  AnalysisOptions options = analysis->options();
  if (options.input_shapes.empty() && options.dims.empty()) return analysis;
  options.input_shapes.clear();
  options.dims.clear();
  return std::make_shared<const Analysis>(analysis->shared_model(), std::move(options), analysis.get(), task);
}

std::size_t count_errors(std::span<const Diagnostic> diagnostics) {
  return static_cast<std::size_t>(std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity));
}

}  // namespace graphlens
