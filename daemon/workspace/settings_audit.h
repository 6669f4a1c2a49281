#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "core/io/file.h"
#include "daemon/config/configuration.h"
#include "daemon/config/settings.h"

namespace graphlens {

/// Finds the settings of graphlens.toml that apply to nothing, and so are probably mistyped. One file serves
/// many models, so a setting that does not apply to this one has the others searched. Thread-safe.
class SettingsAudit {
 public:
  /// The settings' policy, with its `unused_settings`. Throws `Cancelled`.
  Policy policy_for(const Settings& settings, const Analysis& analysis, const Task& task);

 private:
  struct Inputs {
    FileStamp stamp;
    std::shared_ptr<const Configuration> configuration;
    /// Those of the configuration's that the model has.
    std::set<std::pair<std::string, bool>> names;
  };

  /// Whether a file that matches the pattern has this input or size, or any at all if that is empty. True
  /// also if there are too many files to tell.
  bool is_used(const Settings& settings, const std::string& pattern, const WrittenText& input,
               const Task& task);
  bool has_input(const Settings& settings, const std::string& path, const WrittenText& input,
                 const Task& task);

  std::mutex mutex_;
  std::map<std::string, Inputs> inputs_;
  /// The file that the last search for a setting ended at.
  std::map<std::string, std::string> users_;
};

}  // namespace graphlens
