#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/config/entry.h"
#include "core/policy/target.h"
#include "daemon/config/configuration.h"
#include "daemon/config/file_cache.h"

namespace graphlens {

/// Keeps each target at one address for as long as the texts of its files stay the same. Thread-safe.
class TargetCache {
 public:
  TargetCache();

  /// Adds the paths that it tries to `tried`. Throws `ConfigError`.
  std::shared_ptr<const TargetVersions> get(const TargetChoice& choice, std::vector<std::string>& tried);

 private:
  struct Slot {
    std::vector<std::shared_ptr<const Entry>> documents;
    std::shared_ptr<const TargetVersions> versions;
  };

  FileCache<Entry> documents_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace graphlens
