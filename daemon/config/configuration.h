#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/policy/policy.h"

namespace graphlens {

/// A built-in target's name or a file's absolute path, with the place that asked for it.
struct TargetChoice {
  std::string name_or_path;
  /// Empty for the newest.
  std::string version;
  /// "FILE:LINE: ", or empty for a request's own.
  std::string origin;
};

struct WrittenText {
  std::string text;
  /// "FILE:LINE: "
  std::string origin;
  /// Whether it names a size, and not an input or a path.
  bool is_size = false;
};

/// The settings at the top of graphlens.toml, or those of one `[[model]]`.
struct Section {
  /// Globs, for a model's path from the file's folder. Empty at the top.
  std::vector<WrittenText> paths;
  std::optional<std::vector<TargetChoice>> targets;
  std::optional<bool> weights;
  std::vector<Override> severities;
  std::vector<Override> ignores;
  std::vector<InputShape> input_shapes;
  std::vector<AskedSize> dims;
  /// Those of `input_shapes` and `dims`.
  std::vector<WrittenText> input_names;

  [[nodiscard]] bool applies_to(const std::string& relative_path) const;
};

/// One graphlens.toml.
struct Configuration {
  /// Later ones win.
  std::vector<Section> sections;
  std::map<std::string, TargetChoice, std::less<>> named_targets;
  /// Null if there are none.
  std::shared_ptr<const std::vector<OpSchema>> custom_ops;

  /// The table `[passes]`, or null.
  std::shared_ptr<const Entry> pass_settings;

  /// A name or a path, with or without "@VERSION". Throws `ConfigError` if no target has the name.
  [[nodiscard]] TargetChoice target_named(std::string_view text, const std::string& origin) const;
};

bool is_target_path(std::string_view name_or_path);

/// `file` is absolute. Throws `ConfigError`.
Configuration parse_configuration(std::string_view text, const std::string& file);

}  // namespace graphlens
