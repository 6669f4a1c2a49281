#include "daemon/config/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/ir/port_name.h"
#include "core/ops/dialect.h"
#include "daemon/config/configuration.h"
#include "daemon/config/file_cache.h"
#include "daemon/config/target_file.h"

namespace graphlens {
namespace {

/// The sections that apply to a model, as one.
Section merge_sections(const Configuration& configuration, const std::string& relative_path) {
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  Section merged;
  for (const Section& section : configuration.sections) {
    if (!section.applies_to(relative_path)) continue;
    if (section.target) merged.target = section.target;
    if (section.weights) merged.weights = section.weights;
    append(merged.severities, section.severities);
    append(merged.ignores, section.ignores);
    std::erase_if(merged.input_shapes, [&](const InputShape& shape) {
      return std::ranges::contains(section.input_shapes, shape.name, &InputShape::name);
    });
    append(merged.input_shapes, section.input_shapes);
  }
  return merged;
}

}  // namespace

AnalysisOptions Settings::options_for(const Model& model) const {
  AnalysisOptions options = requested;
  for (const InputShape& shape : configured_shapes) {
    const auto is_meant = [&](const Declaration* input) { return input->name == shape.name; };
    const auto is_input_node = [&](const Node* node) {
      return node->name == split_port(shape.name).node &&
             model.dialect->role_of(node->op.text()) == NodeRole::input;
    };
    if ((std::ranges::any_of(model.main.inputs, is_meant) ||
         (model.dialect->wiring_rules().values_are_ports &&
          std::ranges::any_of(model.main.nodes, is_input_node))) &&
        !std::ranges::contains(requested.input_shapes, shape.name, &InputShape::name)) {
      options.input_shapes.push_back(shape);
    }
  }
  return options;
}

struct SettingsCache::Files {
  struct Found {
    std::shared_ptr<const Configuration> configuration;
    /// The model's path from the configuration's folder.
    std::string relative_path;
  };

  /// Each method adds the paths that it tries to `tried`.
  Found nearest_configuration(const std::string& model_path, std::vector<std::string>& tried) {
    const std::string path = std::filesystem::path(model_path).lexically_normal().string();
    for (std::size_t slash = path.rfind('/'); slash != std::string::npos;
         slash = slash == 0 ? std::string::npos : path.rfind('/', slash - 1)) {
      const std::string& candidate = tried.emplace_back(path.substr(0, slash) + "/graphlens.toml");
      if (const auto stamp = stamp_of(candidate))
        return {configurations.get(candidate, *stamp), path.substr(slash + 1)};
    }
    return {none};
  }

  std::shared_ptr<const Target> load_target(const TargetChoice& choice, std::vector<std::string>& tried) {
    const std::string& path = choice.name_or_path;
    if (!is_target_path(path)) return builtin_target(path);
    if (!path.starts_with('/'))
      throw ConfigError(fmt::format("the path of the target {} is not absolute", path));
    tried.push_back(path);
    const auto stamp = stamp_of(path);
    if (!stamp) throw ConfigError(fmt::format("{}there is no target file {}", choice.origin, path));
    return targets.get(path, *stamp);
  }

  FileCache<Configuration> configurations{parse_configuration};
  FileCache<Target> targets{parse_target};
  std::shared_ptr<const Configuration> none = std::make_shared<const Configuration>();
};

SettingsCache::SettingsCache() : files_(std::make_unique<Files>()) {}

SettingsCache::~SettingsCache() = default;

Settings SettingsCache::settings_for(const SettingsRequest& request) {
  Settings settings;
  const auto [configuration, relative_path] =
      files_->nearest_configuration(request.model_path, settings.files);
  Section section = merge_sections(*configuration, relative_path);

  if (is_target_path(request.target)) {
    section.target = {.name_or_path = request.target};
  } else if (!request.target.empty()) {
    section.target = configuration->target_named(request.target, "");
  }
  if (section.target) settings.policy.target = files_->load_target(*section.target, settings.files);
  settings.policy.scans_weights = request.weights || section.weights.value_or(false);
  settings.policy.overrides = std::move(section.severities);
  std::ranges::move(section.ignores, std::back_inserter(settings.policy.overrides));

  settings.requested = {.input_shapes = request.input_shapes,
                        .custom_ops = configuration->custom_ops,
                        .pass_settings = configuration->pass_settings};
  settings.configured_shapes = std::move(section.input_shapes);
  return settings;
}

}  // namespace graphlens
