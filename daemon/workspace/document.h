#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "daemon/workers.h"
#include "daemon/workspace/announcer.h"
#include "daemon/workspace/revision.h"
#include "os/watcher.h"

namespace graphlens {

class Document;

/// What a request is answered from. All of it is immutable, so later saves do not disturb the request.
struct Snapshot {
  std::shared_ptr<Document> document;
  RevisionPtr revision;
  /// The last readable revision before it, if any.
  RevisionPtr before;
  /// Null if the revision is unreadable.
  AnalysisPtr analysis;
};

/// One model's path through time: its present revision, the one before, and their analyses. Thread-safe.
///
/// Reading and analysing take turns, and whoever gets the turn first looks whether the work has been done
/// meanwhile. So requests share one load, and answers that are at hand never wait for one.
class Document final : public FileListener, public std::enable_shared_from_this<Document> {
 public:
  struct Surroundings {
    Workers* workers = nullptr;
    Watcher* watcher = nullptr;
    /// Called, with nothing locked, when `bytes` has changed.
    std::function<void(std::size_t bytes)> on_resize;
  };

  Document(std::string path, std::uint64_t last_revision, Surroundings surroundings);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() override;

  /// No older than any save that ended before the call. Throws `Cancelled`, `OptionError` and `IoError`.
  Snapshot snapshot(const std::function<AnalysisOptions(const Model&)>& options_for, const Task& task);
  /// The revision must be readable.
  AnalysisPtr analyze(const Revision& revision, const AnalysisOptions& options, const Task& task);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Announcer& announcer() { return announcer_; }
  [[nodiscard]] std::uint64_t last_revision() const { return last_revision_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// Null before the first read.
  [[nodiscard]] RevisionPtr last_read() const;

  void on_file_event(FileEvent event) override;

 private:
  friend class Announcer;
  class Turn;
  using Clock = Workers::Clock;

  struct CachedAnalysis {
    std::uint64_t revision = 0;
    AnalysisPtr analysis;
  };

  /// Stopped by the next change to the files.
  [[nodiscard]] std::stop_token until_next_change() const;
  /// The present revision, without an analysis.
  Snapshot current(const Task& task);
  /// Nothing if the files may have changed since they were read.
  std::optional<Snapshot> current_if_fresh();
  Snapshot read(const Task& task);
  bool watch(const Model* model);
  void adopt(Revision revision, Clock::time_point started);
  /// Whether the present revision is a whole save, and so worth comparing the next one with.
  void set_whole(bool is_whole);
  [[nodiscard]] bool is_watched() const;
  [[nodiscard]] AnalysisOptions latest_options() const;

  AnalysisPtr cached(const Revision& revision, const AnalysisOptions& options);
  [[nodiscard]] AnalysisPtr seed_for(const Revision& revision, const AnalysisOptions& options) const;
  void remember(const Revision& revision, const AnalysisPtr& analysis);
  void measure();

  std::string path_;
  Surroundings surroundings_;
  Announcer announcer_;
  std::atomic<std::uint64_t> last_revision_;
  std::atomic<std::size_t> bytes_ = 0;
  /// Of the work that has the turn, for those who wait.
  std::atomic<double> progress_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any turn_is_free_;
  bool turn_is_taken_ = false;
  std::stop_source next_change_;
  /// Stopped once the files have changed since `current_` was read.
  std::stop_token current_until_;
  RevisionPtr current_;
  RevisionPtr before_;
  /// What the next read takes unchanged records from.
  ModelPtr last_model_;
  /// Most recently used first.
  std::vector<CachedAnalysis> analyses_;
  bool current_is_whole_ = false;
  bool is_watched_ = false;
  /// Whether a later save could have the very stamp that `current_` has.
  bool stamp_is_ambiguous_ = false;
  Clock::time_point stamp_first_seen_;
};

}  // namespace graphlens
