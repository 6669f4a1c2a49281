#include "daemon/methods/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/io/atomic_file.h"
#include "core/ops/dialect.h"
#include "frontends/formats.h"

namespace graphlens {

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

Output::Output(Request& request)
    : request_(&request),
      target_{.path = request.params().path("output"),
              .force = request.params().flag("force"),
              .task = request.task()} {
  require_replaceable(target_.path, target_.force);
}

Json Output::write(const Model& model) const {
  WriteRequest target = target_;
  target.may_repack = &model != &request_->analysis()->model();
  Json files = Json::array();
  for (const WrittenFile& file : backend_for(model).writer().write(model, target)) {
    files.push_back({{"path", file.path}, {"bytes", file.size}});
  }
  return {{"output", target.path}, {"files", std::move(files)}};
}

AnalysisPtr with_stated_shapes(const AnalysisPtr& analysis, const Task& task) {
  AnalysisOptions options = analysis->options();
  if (options.input_shapes.empty()) return analysis;
  options.input_shapes.clear();
  return std::make_shared<const Analysis>(analysis->shared_model(), std::move(options), analysis.get(), task);
}

std::size_t count_errors(std::span<const Diagnostic> diagnostics) {
  return static_cast<std::size_t>(std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity));
}

}  // namespace graphlens
