#include "daemon/workspace/announcer.h"

#include <algorithm>
#include <utility>

#include "daemon/workspace/document.h"
#include "daemon/workspace/joint_stop.h"

namespace graphlens {
namespace {

using namespace std::chrono_literals;

constexpr auto quiet_time = 50ms;
constexpr auto doubt_time = 500ms;
/// How long a writer may pause, where the system will not say whether it is still there.
constexpr auto writer_patience = 10s;
constexpr auto poll_interval = 200ms;

/// Also analyses the revision as the last request did, so that the next one finds its answer ready.
bool looks_unfinished(const Snapshot& snapshot, const AnalysisOptions& options, const Task& task) {
  if (!snapshot.revision->model) return true;
  AnalysisPtr analysis;
  try {
    analysis = snapshot.document->analyze(*snapshot.revision, options, task);
  } catch (const OptionError&) {
    analysis = snapshot.document->analyze(*snapshot.revision, {}, task);
  }
  // Protobuf that is cut between two fields still decodes, and the graph comes before the opsets.
  return std::ranges::any_of(analysis->diagnostics(), [&](const Diagnostic& diagnostic) {
    return diagnostic.code == Code::external_data ||
           (diagnostic.code == Code::missing_opset && analysis->model().opsets.empty());
  });
}

}  // namespace

void Announcer::subscribe(const std::shared_ptr<Subscription>& subscription) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber.expired(); });
    subscribers_.push_back(subscription);
  }
  if (!document_->is_watched()) start_polling();
}

std::vector<std::shared_ptr<Subscription>> Announcer::subscribers() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Subscription>> alive;
  for (const auto& subscriber : subscribers_) {
    if (auto subscription = subscriber.lock()) alive.push_back(std::move(subscription));
  }
  return alive;
}

void Announcer::on_file_event(FileEvent event) {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  last_event_ = Clock::now();
  if (event != FileEvent::stirred) is_being_written_ = event == FileEvent::writing;
  if (event == FileEvent::saved) {
    schedule({}, &Announcer::refresh);
  } else {
    settle_soon();
  }
}

void Announcer::on_new_revision() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(has_news_, true)) return;
  last_event_ = Clock::now();
  settle_soon();
}

bool Announcer::is_being_written() const {
  const std::scoped_lock lock(mutex_);
  return is_being_written_;
}

void Announcer::schedule(Clock::duration delay, void (Announcer::*step)()) {
  Workers::Job job = [weak = document_->weak_from_this(), step] {
    if (const auto document = weak.lock()) (document->announcer().*step)();
  };
  Workers& workers = *document_->surroundings_.workers;
  if (delay == Clock::duration::zero()) {
    workers.post(std::move(job));
  } else {
    workers.post_after(delay, std::move(job));
  }
}

void Announcer::settle_soon() {
  if (!std::exchange(will_settle_, true)) schedule(quiet_time, &Announcer::settle);
}

void Announcer::settle() {
  std::unique_lock lock(mutex_);
  will_settle_ = false;
  if (!has_news_) return;
  const Clock::time_point last_event = last_event_;
  const Clock::duration quiet = Clock::now() - last_event;
  const bool presumed_writer = is_being_written_ && quiet < writer_patience;
  lock.unlock();
  const bool must_wait = quiet < quiet_time || has_writer(presumed_writer);
  lock.lock();
  if (must_wait || last_event_ != last_event) {
    settle_soon();
    return;
  }
  is_being_written_ = false;
  lock.unlock();
  refresh();
}

bool Announcer::has_writer(bool if_unknown) const {
  if (is_open_for_writing(document_->path()).value_or(if_unknown)) return true;
  const RevisionPtr revision = document_->last_read();
  return revision && revision->model &&
         std::ranges::any_of(revision->model->external_files, [](const ExternalFile& file) {
           return file.status != ExternalFile::Status::outside_folder &&
                  is_open_for_writing(file.path) == true;
         });
}

void Announcer::refresh() {
  // Whoever has the lock may have been overtaken by this very save, and will then give up at once.
  const std::scoped_lock in_order(refreshing_);
  const Document::Surroundings& surroundings = document_->surroundings_;
  surroundings.watcher->drain();
  const JointStop stop(surroundings.workers->stop_token(), document_->until_next_change());
  const Task task{.stop = stop.token()};
  if (const std::scoped_lock lock(mutex_); !has_news_ || is_being_written_) return;

  Snapshot snapshot;
  std::exception_ptr failure;
  bool is_doubtful = true;
  try {
    snapshot = document_->current(task);
    is_doubtful = looks_unfinished(snapshot, document_->latest_options(), task);
  } catch (const Cancelled&) {
    return;
  } catch (const FileChanged&) {
    const std::scoped_lock lock(mutex_);
    settle_soon();
    return;
  } catch (const std::exception&) {
    failure = std::current_exception();
  }

  surroundings.watcher->drain();
  const bool is_announced = claim_news(task.stop, is_doubtful);
  if (!failure && !task.stop.stop_requested()) document_->set_whole(is_announced);
  if (!is_announced) return;
  for (const auto& subscriber : subscribers()) {
    if (failure) {
      subscriber->on_failure(failure);
    } else {
      subscriber->on_revision(snapshot, task);
    }
  }
}

/// Whether to announce what was just read.
bool Announcer::claim_news(const std::stop_token& unchanged, bool is_doubtful) {
  const bool has_writers = is_doubtful && has_writer(/*if_unknown=*/false);
  const std::scoped_lock lock(mutex_);
  if (unchanged.stop_requested()) return false;
  if (has_writers || (is_doubtful && Clock::now() - last_event_ < doubt_time)) {
    settle_soon();
    return false;
  }
  has_news_ = false;
  return true;
}

void Announcer::start_polling() {
  const RevisionPtr revision = document_->last_read();
  const std::scoped_lock lock(mutex_);
  if (!revision || subscribers_.empty() || std::exchange(is_polling_, true)) return;
  polled_stamp_ = revision->stamp;
  schedule(poll_interval, &Announcer::poll);
}

void Announcer::poll() {
  revalidate(document_->path());
  const std::optional<FileStamp> stamp = stamp_of(document_->path());
  const bool has_moved = std::exchange(polled_stamp_, stamp) != stamp;
  // Without a new stamp, a load under way must not be disturbed.
  if (has_moved) {
    document_->on_file_event(FileEvent::stirred);
  } else if (stamp && !document_->current_if_fresh()) {
    on_new_revision();
  }

  const bool is_watched = document_->is_watched();
  const std::scoped_lock lock(mutex_);
  std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber.expired(); });
  is_polling_ = !is_watched && !subscribers_.empty();
  if (is_polling_) schedule(poll_interval, &Announcer::poll);
}

}  // namespace graphlens
