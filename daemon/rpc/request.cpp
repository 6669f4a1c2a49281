#include "daemon/rpc/request.h"

#include <algorithm>
#include <utility>

#include "core/analysis/sizes.h"
#include "daemon/methods/convert.h"
#include "daemon/rpc/input_shapes.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "protocol/escape.h"

namespace graphlens {
namespace {

Snapshot load(Workspace& workspace, const std::string& path, const Settings& settings, const Task& task) {
  return workspace.open(path)->snapshot([&](const Model& model) { return settings.options_for(model); },
                                        task);
}

const AnalysisPtr& analysis_in(const Snapshot& snapshot) {
  if (!snapshot.analysis) throw unreadable_error(snapshot.document->path(), *snapshot.revision);
  return snapshot.analysis;
}

}  // namespace

Request::Request(Services& services, std::shared_ptr<Peer> peer, const Json& params, Task task)
    : services_(&services), peer_(std::move(peer)), params_(params), task_(std::move(task)) {}

const AnalysisPtr& Request::analysis() {
  const AnalysisPtr& analysis = analysis_in(snapshot());
  const std::vector<AskedSize>& dims = settings().requested.dims;
  const Sizes& sizes = analysis->sizes();
  if (!dims.empty() &&
      std::ranges::none_of(dims, [&](const AskedSize& asked) { return sizes.has_symbol(asked.symbol); }))
    throw OptionError(sizes.describe_missing(dims.front().symbol));
  return analysis;
}

std::uint64_t Request::revision() { return snapshot().revision->number; }

AnalysisPtr Request::previous_analysis() {
  const Snapshot& now = snapshot();
  if (!now.before) return nullptr;
  return now.document->analyze(*now.before, settings().options_for(*now.before->model), task_);
}

AnalysisPtr Request::analysis_of(const std::string& path) {
  return analysis_in(load(services_->workspace, path, settings_for(path), task_));
}

std::vector<Diagnostic> Request::review(const Analysis& analysis) {
  return graphlens::review(analysis, settings().policy, task_);
}

std::string Request::name(std::string_view field) { return restore_name(params_.text(field)); }

std::vector<std::string> Request::names(std::string_view field) {
  std::vector<std::string> names = params_.texts(field);
  for (std::string& name : names) name = restore_name(name);
  return names;
}

const Snapshot& Request::snapshot() {
  if (!snapshot_) {
    snapshot_ =
        std::make_shared<const Snapshot>(load(services_->workspace, params_.model_path(), settings(), task_));
  }
  return *snapshot_;
}

const Settings& Request::settings() {
  if (!settings_) settings_ = std::make_shared<const Settings>(settings_for(params_.model_path()));
  return *settings_;
}

Settings Request::settings_for(const std::string& path) const {
  return services_->settings.settings_for({.model_path = path,
                                           .targets = params_.texts("target"),
                                           .weights = params_.flag("weights"),
                                           .input_shapes = input_shapes_in(params_),
                                           .default_shapes = input_shapes_in(params_, "defaultInputShapes"),
                                           .dims = dims_in(params_)});
}

std::string Request::restore_name(const std::string& typed) {
  if (!typed.contains("\\x") || !analysis()->model().store.find(typed).empty()) return typed;
  return unescape_bytes(typed);
}

}  // namespace graphlens
