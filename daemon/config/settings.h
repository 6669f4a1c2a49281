#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/config/config_error.h"
#include "core/policy/policy.h"

namespace graphlens {

struct Configuration;

/// The own name of the input that `find_input` would find, for a model that has no index yet. Empty if there
/// is none.
Name input_meant_by(const Model& model, std::string_view name);

/// What a request says for itself. It wins over graphlens.toml.
struct SettingsRequest {
  /// Absolute. graphlens.toml is looked for from its folder upward.
  std::string model_path;
  /// Each is a target's name or, if it has a slash or ends in ".toml", the absolute path of its file. It may
  /// be followed by "@VERSION".
  std::vector<std::string> targets;
  bool weights = false;
  std::vector<InputShape> input_shapes;
  /// An editor's, which serve many models as those of graphlens.toml do.
  std::vector<InputShape> default_shapes;
  std::vector<AskedSize> dims;
};

/// A request and the configuration, taken together.
struct Settings {
  /// For `review`.
  Policy policy;
  /// Parallel to the policy's targets: all the versions of each, the newest first.
  std::vector<std::shared_ptr<const std::vector<std::shared_ptr<const Target>>>> target_versions;
  /// The request's own shapes, and the custom ops, whose address stays while their file's text does.
  AnalysisOptions requested;
  /// One file serves many models, so each applies only to a model that has such an input.
  std::vector<InputShape> configured_shapes;
  std::vector<AskedSize> configured_dims;
  /// Making, changing or deleting one of these may change the settings. Some do not exist.
  std::vector<std::string> files;
  /// May be null. Its folder, which ends in a slash, and the path from there make the model's path.
  std::shared_ptr<const Configuration> configuration;
  std::string folder;
  std::string relative_path;

  /// Throws `OptionError`.
  [[nodiscard]] AnalysisOptions options_for(const Model& model) const;
};

/// Remembers parsed files, so that settings cost a few `stat` calls while nothing changes. Thread-safe.
class SettingsCache {
 public:
  SettingsCache();
  SettingsCache(const SettingsCache&) = delete;
  SettingsCache& operator=(const SettingsCache&) = delete;
  ~SettingsCache();

  /// From the files as they are now. Throws `ConfigError`.
  [[nodiscard]] Settings settings_for(const SettingsRequest& request);

 private:
  struct Files;
  std::unique_ptr<Files> files_;
};

}  // namespace graphlens
