#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/io/file.h"
#include "core/support/task.h"
#include "daemon/workers.h"
#include "os/watcher.h"

namespace graphlens {

class Document;
struct Snapshot;

/// Hears of a document's saves for as long as somebody keeps it alive. Calls come one at a time, on a worker.
class Subscription {
 public:
  virtual ~Subscription() = default;
  /// The snapshot has no analysis, and its revision may be the last one again. The next save stops the task.
  virtual void on_revision(const Snapshot& snapshot, const Task& task) = 0;
  /// The file is gone or cannot be opened.
  virtual void on_failure(const std::exception_ptr& failure) = 0;
};

/// Decides when a document's files have settled, loads them then, and tells its subscribers.
///
/// A close or a rename is believed at once. Other changes count once the files have been quiet for a moment
/// and have no writer. What looks like a save that is not over yet (an unreadable or missing file, a fault in
/// external data) is held back for longer, since exporters write in several steps.
class Announcer {
 public:
  explicit Announcer(Document& document) : document_(&document) {}

  void subscribe(const std::shared_ptr<Subscription>& subscription);
  [[nodiscard]] bool has_subscribers() const { return !subscribers().empty(); }

  // For the document, which may be locked meanwhile; so this class never calls it while locked itself.
  void on_file_event(FileEvent event);
  /// A request may come upon a save before any event does.
  void on_new_revision();
  /// Stands in for the watcher, for as long as there are subscribers.
  void start_polling();
  [[nodiscard]] bool is_being_written() const;

 private:
  using Clock = Workers::Clock;

  [[nodiscard]] std::vector<std::shared_ptr<Subscription>> subscribers() const;
  void schedule(Clock::duration delay, void (Announcer::*step)());
  void settle_soon();
  void settle();
  [[nodiscard]] bool has_writer(bool if_unknown) const;
  void refresh();
  bool claim_news(const std::stop_token& unchanged, bool is_doubtful);
  void poll();

  Document* document_;
  /// Keeps announcements in order.
  std::mutex refreshing_;
  /// Belongs to `poll` for as long as `is_polling_`.
  std::optional<FileStamp> polled_stamp_;

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<Subscription>> subscribers_;
  Clock::time_point last_event_;
  bool has_news_ = false;
  bool is_being_written_ = false;
  bool will_settle_ = false;
  bool is_polling_ = false;
};

}  // namespace graphlens
