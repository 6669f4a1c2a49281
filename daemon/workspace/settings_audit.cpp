#include "daemon/workspace/settings_audit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/analysis/sizes.h"
#include "core/ops/dialect.h"
#include "daemon/config/configuration.h"
#include "daemon/crash_record.h"
#include "daemon/workspace/formats.h"
#include "daemon/workspace/revision.h"

#include "core/support/glob.h"

namespace graphlens {
namespace {

constexpr std::size_t most_audited_files = 20'000;
constexpr std::size_t most_audited_models = 100;
constexpr std::size_t most_remembered_audits = 4096;

bool has_size(const Model& model, std::string_view name) {
  const Index index(model, *model.dialect);
  const AnalysisOptions options;
  return Sizes(index, options).has_symbol(name);
}

}  // namespace

Policy SettingsAudit::policy_for(const Settings& settings, const Analysis& analysis, const Task& task) {
  Policy policy = settings.policy;
  if (!settings.configuration) return policy;
  for (const Section& section : settings.configuration->sections) {
    std::vector<std::string> patterns;
    for (const auto& [pattern, origin, is_size] : section.paths) {
      patterns.push_back(pattern);
      if (!matches_glob(pattern, settings.relative_path) && !is_used(settings, pattern, {}, task))
        policy.unused_settings.push_back(fmt::format("{}no file matches '{}'", origin, pattern));
    }
    if (!section.applies_to(settings.relative_path)) continue;
    const std::string which =
        patterns.empty() ? "" : fmt::format(" that matches '{}'", fmt::join(patterns, "' or '"));
    if (patterns.empty()) patterns.emplace_back("*");
    for (const WrittenText& input : section.input_names) {
      const auto has_user = [&](const std::string& pattern) {
        return is_used(settings, pattern, input, task);
      };
      const bool has_it = input.is_size ? analysis.sizes().has_symbol(input.text)
                                        : !input_meant_by(analysis.model(), input.text).empty();
      if (!has_it && std::ranges::none_of(patterns, has_user))
        policy.unused_settings.push_back(fmt::format("{}no model{} has {} '{}'", input.origin, which,
                                                     input.is_size ? "an open size" : "an input",
                                                     input.text));
    }
  }
  return policy;
}

bool SettingsAudit::is_used(const Settings& settings, const std::string& pattern, const WrittenText& input,
                            const Task& task) {
  namespace fs = std::filesystem;
  if (pattern.starts_with('/') || pattern.starts_with("../")) return false;
  std::error_code error;
  std::size_t models = 0;
  const auto uses_it = [&](const std::string& path) {
    if (!matches_glob(pattern, path.substr(settings.folder.size())) || !fs::is_regular_file(path, error))
      return false;
    return input.text.empty() ||
           (is_model(path) && (++models > most_audited_models || has_input(settings, path, input, task)));
  };

  const std::string key = fmt::format("{}\n{}\n{}\n{}", settings.folder, pattern, input.text, input.is_size);
  std::unique_lock lock(mutex_);
  const std::string last_user = users_.contains(key) ? users_[key] : settings.folder + pattern;
  lock.unlock();
  if (uses_it(last_user) || uses_it(settings.folder + pattern)) return true;
  const std::size_t wildcard = pattern.find_first_of("*?[\\");
  if (wildcard == std::string::npos) return false;

  fs::recursive_directory_iterator entry(
      settings.folder + pattern.substr(0, pattern.rfind('/', wildcard) + 1),
      fs::directory_options::skip_permission_denied, error);
  for (std::size_t files = 0; entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    task.throw_if_cancelled();
    if (++files > most_audited_files) return true;
    if (entry->path().filename().native().starts_with('.')) entry.disable_recursion_pending();
    if (!uses_it(entry->path())) continue;
    lock.lock();
    if (users_.size() == most_remembered_audits) users_.clear();
    users_[key] = entry->path();
    return true;
  }
  return false;
}

bool SettingsAudit::has_input(const Settings& settings, const std::string& path, const WrittenText& input,
                              const Task& task) try {
  if (path == settings.folder + settings.relative_path) return false;
  Inputs inputs{.stamp = stamp_of(path).value_or(FileStamp()), .configuration = settings.configuration};
  std::unique_lock lock(mutex_);
  if (const auto known = inputs_.find(path); known != inputs_.end() && known->second.stamp == inputs.stamp &&
                                             known->second.configuration == inputs.configuration)
    return known->second.names.contains({input.text, input.is_size});
  lock.unlock();

  const NotedWork work("reading", path);
  const ModelPtr model = read_revision(path, nullptr, {.stop = task.stop}).model;
  for (const Section& section : settings.configuration->sections) {
    for (const WrittenText& name : section.input_names) {
      if (model && (name.is_size ? has_size(*model, name.text) : !input_meant_by(*model, name.text).empty()))
        inputs.names.emplace(name.text, name.is_size);
    }
  }
  lock.lock();
  if (inputs_.size() == most_remembered_audits) inputs_.clear();
  return inputs_.insert_or_assign(path, std::move(inputs))
      .first->second.names.contains({input.text, input.is_size});
} catch (const std::runtime_error&) {
  // Another model's trouble must not fail this one's check, and that model may well have the input.
  task.throw_if_cancelled();
  return true;
}

}  // namespace graphlens
