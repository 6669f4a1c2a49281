#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "os/watcher.h"

namespace graphlens {

class Document;
class Workers;

/// The models in memory, within a budget. Thread-safe.
class Workspace {
 public:
  Workspace(Workers& workers, std::size_t budget, bool polls_files);

  /// Counts as a use. Throws `IoError` for a new path that is not a file's.
  std::shared_ptr<Document> open(const std::string& path);

  /// Most recently used first.
  [[nodiscard]] std::vector<std::shared_ptr<Document>> documents() const;
  [[nodiscard]] std::size_t evictions() const;

 private:
  struct Entry {
    std::shared_ptr<Document> document;
    std::uint64_t last_use = 0;
  };

  [[nodiscard]] std::vector<std::shared_ptr<Document>> by_recency() const;
  /// After a model has come to take `new_size` bytes.
  void keep_to_budget(std::size_t new_size);

  Workers* workers_;
  std::size_t budget_;
  Watcher watcher_;

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  /// So that a model's revisions go on growing after an eviction.
  std::map<std::string, std::uint64_t> evicted_revisions_;
  std::uint64_t uses_ = 0;
  std::size_t evictions_ = 0;
  /// No less than the models take, so that they need not be added up after each load.
  std::size_t bytes_at_most_ = 0;
};

}  // namespace graphlens
