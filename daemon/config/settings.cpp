#include "daemon/config/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/io/file.h"
#include "core/ir/port_name.h"
#include "core/ops/dialect.h"
#include "daemon/config/configuration.h"
#include "daemon/config/file_cache.h"
#include "daemon/config/target_cache.h"
#include "frontends/targets/version.h"

namespace graphlens {
namespace {

void lay_over(std::vector<InputShape>& shapes, const std::vector<InputShape>& later) {
  std::erase_if(shapes, [&](const InputShape& shape) {
    return std::ranges::contains(later, shape.name, &InputShape::name);
  });
  shapes.insert(shapes.end(), later.begin(), later.end());
}

/// The sections that apply to a model, as one.
Section merge_sections(const Configuration& configuration, const std::string& relative_path) {
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  Section merged;
  for (const Section& section : configuration.sections) {
    if (!section.applies_to(relative_path)) continue;
    if (section.targets) merged.targets = section.targets;
    if (section.weights) merged.weights = section.weights;
    append(merged.severities, section.severities);
    append(merged.ignores, section.ignores);
    lay_over(merged.input_shapes, section.input_shapes);
    append(merged.dims, section.dims);
  }
  return merged;
}

}  // namespace

Name input_meant_by(const Model& model, std::string_view name) {
  const auto listed =
      std::ranges::find(model.main.inputs, name, [](const Declaration* input) { return input->name.text(); });
  if (listed != model.main.inputs.end()) return (*listed)->name;
  const auto input_node = [&](std::string_view value) {
    const PortName port = split_port(value);
    const auto found = std::ranges::find_if(model.main.nodes, [&](const Node* node) {
      return port.port == 0 && node->name == port.node &&
             model.dialect->role_of(node->op.text()) == NodeRole::input;
    });
    return found != model.main.nodes.end() ? (*found)->name : Name();
  };
  if (const Name node = input_node(name); !node.empty()) return node;
  for (const ModelSignature& signature : model.signatures) {
    for (const Declaration& entry : signature.inputs) {
      if (const Name node = entry.alias == name ? input_node(entry.name.text()) : Name(); !node.empty())
        return node;
    }
  }
  return {};
}

AnalysisOptions Settings::options_for(const Model& model) const {
  // An input that is a node has several names.
  std::map<std::string_view, const InputShape*> by_input;
  for (const InputShape& shape : requested.input_shapes) {
    const Name input = input_meant_by(model, shape.name);
    const InputShape& first = *by_input.try_emplace(input.text(), &shape).first->second;
    if (!input.empty() && first.dims != shape.dims)
      throw OptionError(fmt::format("input '{}' is given two different shapes, as '{}' and as '{}'", input,
                                    first.name, shape.name));
  }

  AnalysisOptions options = requested;
  options.dims.insert_range(options.dims.begin(), configured_dims);
  for (const InputShape& shape : configured_shapes) {
    const Name input = input_meant_by(model, shape.name);
    const auto is_for_it = [&](const InputShape& own) { return input_meant_by(model, own.name) == input; };
    if (input.empty() || by_input.contains(input.text())) continue;
    std::erase_if(options.input_shapes, is_for_it);
    options.input_shapes.push_back(shape);
  }
  return options;
}

struct SettingsCache::Files {
  struct Found {
    std::shared_ptr<const Configuration> configuration;
    /// The model's path from the configuration's folder.
    std::string relative_path;
    std::string folder;
  };

  /// Adds the paths that it tries to `tried`.
  Found nearest_configuration(const std::string& model_path, std::vector<std::string>& tried) {
    const std::string path = std::filesystem::path(model_path).lexically_normal().string();
    for (std::size_t slash = path.rfind('/'); slash != std::string::npos;
         slash = slash == 0 ? std::string::npos : path.rfind('/', slash - 1)) {
      const std::string& candidate = tried.emplace_back(path.substr(0, slash) + "/graphlens.toml");
      if (const auto stamp = stamp_of(candidate))
        return {configurations.get(candidate, *stamp), path.substr(slash + 1), path.substr(0, slash + 1)};
    }
    return {none};
  }

  void add_target(const TargetChoice& choice, Settings& settings) {
    auto versions = targets.get(choice, settings.files);
    TargetPtr target = find_version(*versions, choice.version);
    if (!target) throw ConfigError(choice.origin + no_such_version(*versions, choice.version));
    if (std::ranges::contains(settings.policy.targets, target)) return;
    settings.policy.targets.push_back(std::move(target));
    settings.target_versions.push_back(std::move(versions));
  }

  FileCache<Configuration> configurations{parse_configuration};
  TargetCache targets;
  std::shared_ptr<const Configuration> none = std::make_shared<const Configuration>();
};

SettingsCache::SettingsCache() : files_(std::make_unique<Files>()) {}

SettingsCache::~SettingsCache() = default;

Settings SettingsCache::settings_for(const SettingsRequest& request) {
  Settings settings;
  const auto [configuration, relative_path, folder] =
      files_->nearest_configuration(request.model_path, settings.files);
  settings.configuration = configuration;
  settings.folder = folder;
  settings.relative_path = relative_path;
  Section section = merge_sections(*configuration, relative_path);

  for (const std::string& name : request.targets) {
    if (!name.empty()) files_->add_target(configuration->target_named(name, ""), settings);
  }
  if (settings.policy.targets.empty() && section.targets) {
    for (const TargetChoice& choice : *section.targets) files_->add_target(choice, settings);
  }
  settings.policy.scans_weights = request.weights || section.weights.value_or(false);
  settings.policy.overrides = std::move(section.severities);
  std::ranges::move(section.ignores, std::back_inserter(settings.policy.overrides));

  settings.requested = {.input_shapes = request.input_shapes,
                        .dims = request.dims,
                        .custom_ops = configuration->custom_ops,
                        .pass_settings = configuration->pass_settings};
  settings.configured_dims = std::move(section.dims);
  settings.configured_shapes = std::move(section.input_shapes);
  lay_over(settings.configured_shapes, request.default_shapes);
  return settings;
}

}  // namespace graphlens
