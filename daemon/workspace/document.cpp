#include "daemon/workspace/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "core/io/file.h"
#include "daemon/crash_record.h"
#include "daemon/log.h"
#include "daemon/workspace/joint_stop.h"

namespace graphlens {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_analyses = 6;
/// After this many, a request finishes its work on an overtaken revision, or a stream of saves would starve
/// it.
constexpr int most_restarts = 2;
constexpr int most_attempts = 20;
/// FAT's; no file system's clock ticks more slowly.
constexpr auto coarsest_tick = 2s;

/// Old enough that no skew between a file server's clock and ours explains it.
bool is_long_ago(const FileStamp& stamp) {
  const std::chrono::nanoseconds changed(std::max(stamp.modified_ns, stamp.changed_ns));
  return std::chrono::system_clock::now().time_since_epoch() - changed > 10min;
}

std::vector<std::string> external_paths_of(const Model* model) {
  std::vector<std::string> paths;
  if (model == nullptr) return paths;
  for (const ExternalFile& file : model->external_files) {
    if (!file.path.empty()) paths.push_back(file.path);
  }
  return paths;
}

}  // namespace

/// The right to read or analyse.
class Document::Turn {
 public:
  Turn(Document& document, const Task& task) : document_(&document), task_(&task) {
    std::unique_lock lock(document.mutex_);
    while (
        !document.turn_is_free_.wait_for(lock, task.stop, 50ms, [&] { return !document.turn_is_taken_; })) {
      lock.unlock();
      task.checkpoint(document.progress_);
      lock.lock();
    }
    document.turn_is_taken_ = true;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(document_->mutex_);
    document_->turn_is_taken_ = false;
    document_->turn_is_free_.notify_all();
  }

  /// For the half of a load that starts at `base`.
  [[nodiscard]] Task half(double base) const {
    return {.stop = task_->stop, .progress = [this, base](double share) {
              document_->progress_ = base + (share / 2);
              if (task_->progress) task_->progress(base + (share / 2));
            }};
  }

 private:
  Document* document_;
  const Task* task_;
};

Document::Document(std::string path, std::uint64_t last_revision, Surroundings surroundings)
    : path_(std::move(path)),
      surroundings_(std::move(surroundings)),
      announcer_(*this),
      last_revision_(last_revision) {}

Document::~Document() { surroundings_.watcher->forget(*this); }

Snapshot Document::snapshot(const std::function<AnalysisOptions(const Model&)>& options_for,
                            const Task& task) {
  for (int attempt = 0;; ++attempt) {
    surroundings_.watcher->drain();
    const JointStop stop(task.stop, attempt < most_restarts ? until_next_change() : std::stop_token());
    const Task work{.stop = stop.token(), .progress = task.progress};
    try {
      Snapshot snapshot = current(work);
      if (const ModelPtr& model = snapshot.revision->model) {
        snapshot.analysis = analyze(*snapshot.revision, options_for(*model), work);
      }
      return snapshot;
    } catch (const Cancelled&) {
      task.throw_if_cancelled();
    } catch (const FileChanged&) {
      if (attempt >= most_attempts) throw;
      std::this_thread::sleep_for(attempt * 10ms);
      task.throw_if_cancelled();
    }
  }
}

void Document::on_file_event(FileEvent event) {
  const std::scoped_lock lock(mutex_);
  // In this order, and under one lock: work that has missed the event is stopped before the announcer counts
  // it as news, and work that starts later knows whether the file is being written.
  std::exchange(next_change_, {}).request_stop();
  announcer_.on_file_event(event);
}

std::stop_token Document::until_next_change() const {
  const std::scoped_lock lock(mutex_);
  return next_change_.get_token();
}

Snapshot Document::current(const Task& task) {
  if (auto snapshot = current_if_fresh()) return std::move(*snapshot);
  const Turn turn(*this, task);
  if (auto snapshot = current_if_fresh()) return std::move(*snapshot);
  task.throw_if_cancelled();
  return read(turn.half(0));
}

std::optional<Snapshot> Document::current_if_fresh() {
  Snapshot snapshot{.document = shared_from_this()};
  bool is_watched = false;
  {
    const std::scoped_lock lock(mutex_);
    if (!current_ || current_until_.stop_requested() || (!is_watched_ && stamp_is_ambiguous_))
      return std::nullopt;
    snapshot.revision = current_;
    snapshot.before = before_;
    is_watched = is_watched_;
  }
  if (!is_watched) revalidate(path_);
  if (stamp_of(path_) != snapshot.revision->stamp) return std::nullopt;
  const ModelPtr& model = snapshot.revision->model;
  if (!is_watched && model && !has_current_external_files(*model)) return std::nullopt;
  return snapshot;
}

Snapshot Document::read(const Task& task) {
  const auto started = Clock::now();
  const std::stop_token unchanged = until_next_change();
  // Only the holder of the turn changes `last_model_`.
  const ModelPtr previous = last_model_;
  bool is_watched = watch(previous.get());
  const bool is_whole = !announcer_.is_being_written() && (is_watched || is_open_for_writing(path_) != true);
  // After the watch is set, so that a model that is set aside is tried again at its next save.
  const NotedWork work("reading", path_);
  Revision revision = read_revision(path_, previous.get(), task);

  if (revision.model && external_paths_of(revision.model.get()) != external_paths_of(previous.get())) {
    is_watched = watch(revision.model.get());
    if (!has_current_external_files(*revision.model)) on_file_event(FileEvent::stirred);
  }

  Snapshot snapshot{.document = shared_from_this()};
  bool is_news = false;
  {
    const std::scoped_lock lock(mutex_);
    const RevisionPtr replaced = current_;
    adopt(std::move(revision), started);
    is_news = replaced && replaced->number != current_->number;
    current_until_ = unchanged;
    current_is_whole_ = is_whole;
    is_watched_ = is_watched;
    snapshot.revision = current_;
    snapshot.before = before_;
    measure();
  }
  if (is_news) announcer_.on_new_revision();
  if (!is_watched) announcer_.start_polling();
  surroundings_.on_resize(bytes_);
  return snapshot;
}

bool Document::watch(const Model* model) {
  return surroundings_.watcher->watch(*this, path_, external_paths_of(model));
}

void Document::adopt(Revision revision, Clock::time_point started) {
  const bool has_same_stamp = current_ && current_->stamp == revision.stamp;
  if (!has_same_stamp) stamp_first_seen_ = Clock::now();
  stamp_is_ambiguous_ = started - stamp_first_seen_ < coarsest_tick && !is_long_ago(revision.stamp);

  // Freeing a large model takes a while, and nobody should wait for it.
  surroundings_.workers->post_after(100ms, [unused = std::tuple(current_, before_, last_model_)] {});
  if (current_ && are_one_save(*current_, revision)) {
    const Model* model = revision.model.get();
    const bool is_identical =
        has_same_stamp && (model == nullptr ||
                           (!model->source_map && model->external_files == current_->model->external_files));
    if (is_identical) return;
    revision.number = current_->number;
  } else {
    revision.number = ++last_revision_;
    if (current_ && current_->model && current_is_whole_) before_ = current_;
  }
  if (revision.model) last_model_ = revision.model;
  current_ = std::make_shared<const Revision>(std::move(revision));
}

AnalysisPtr Document::analyze(const Revision& revision, const AnalysisOptions& options, const Task& task) {
  if (AnalysisPtr analysis = cached(revision, options)) return analysis;
  const Turn turn(*this, task);
  if (AnalysisPtr analysis = cached(revision, options)) return analysis;

  const NotedWork work("analysing", path_);
  const auto started = Clock::now();
  auto analysis = std::make_shared<const Analysis>(revision.model, options, seed_for(revision, options).get(),
                                                   turn.half(0.5));
  remember(revision, analysis);
  surroundings_.on_resize(bytes_);
  log_info(fmt::format("{}, revision {}: {} nodes, {} parsed, {} checked in {} ms", path_, revision.number,
                       analysis->index().nodes().size(), revision.parsed_nodes, analysis->checked_nodes(),
                       (Clock::now() - started) / 1ms));
  return analysis;
}

AnalysisPtr Document::cached(const Revision& revision, const AnalysisOptions& options) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(analyses_, [&](const CachedAnalysis& entry) {
    return entry.analysis->shared_model() == revision.model && entry.analysis->options() == options;
  });
  if (found == analyses_.end()) return nullptr;
  std::rotate(analyses_.begin(), found, found + 1);
  return analyses_.front().analysis;
}

AnalysisPtr Document::seed_for(const Revision& revision, const AnalysisOptions& options) const {
  const std::scoped_lock lock(mutex_);
  CachedAnalysis best;
  for (const CachedAnalysis& entry : analyses_) {
    const bool is_closer = entry.revision > best.revision && entry.revision <= revision.number;
    if (is_closer && entry.analysis->options() == options) best = entry;
  }
  return best.analysis;
}

void Document::remember(const Revision& revision, const AnalysisPtr& analysis) {
  const std::scoped_lock lock(mutex_);
  surroundings_.workers->post_after(100ms, [unused = analyses_] {});
  std::erase_if(analyses_, [&](const CachedAnalysis& entry) {
    const ModelPtr& model = entry.analysis->shared_model();
    return model != last_model_ && (!before_ || model != before_->model);
  });
  analyses_.insert(analyses_.begin(), {.revision = revision.number, .analysis = analysis});
  if (analyses_.size() > most_analyses) analyses_.pop_back();
  measure();
}

void Document::measure() {
  std::size_t bytes = last_model_ ? last_model_->bytes() : 0;
  if (before_ && before_->model != last_model_) {
    const Model& earlier = *before_->model;
    // A store that has taken records over counts the earlier one in.
    const bool is_shared =
        !earlier.main.nodes.empty() &&
        last_model_->store.find(earlier.main.nodes.front()->op.text()) == earlier.main.nodes.front()->op;
    bytes += earlier.bytes() - (is_shared ? earlier.store.bytes() : 0);
  }
  for (const CachedAnalysis& entry : analyses_) bytes += entry.analysis->bytes();
  bytes_ = bytes;
}

RevisionPtr Document::last_read() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

void Document::set_whole(bool is_whole) {
  const std::scoped_lock lock(mutex_);
  current_is_whole_ = is_whole;
}

bool Document::is_watched() const {
  const std::scoped_lock lock(mutex_);
  return is_watched_;
}

AnalysisOptions Document::latest_options() const {
  const std::scoped_lock lock(mutex_);
  return analyses_.empty() ? AnalysisOptions() : analyses_.front().analysis->options();
}

}  // namespace graphlens
