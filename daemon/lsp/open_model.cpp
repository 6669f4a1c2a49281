#include "daemon/lsp/open_model.h"

#include <utility>

#include "core/io/file.h"
#include "core/support/hash.h"
#include "daemon/log.h"
#include "daemon/services.h"
#include "daemon/workspace/document.h"
#include "daemon/workspace/formats.h"
#include "daemon/workspace/joint_stop.h"

namespace graphlens::lsp {

using namespace std::chrono_literals;

OpenModel::OpenModel(Services& services, Editor editor, CheckInput input)
    : services_(&services), editor_(std::move(editor)), path_(input.path), interest_{std::move(input)} {}

bool OpenModel::change(const std::function<void(Interest&)>& edit) {
  const std::scoped_lock lock(mutex_);
  edit(interest_);
  restart();
  if (interest_.is_alive()) return true;
  withdraw([](std::uint32_t, const std::string&) { return false; });
  has_published_.notify_all();
  return false;
}

CheckInput OpenModel::input() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<const CheckInput&>(interest_);
}

Pages OpenModel::pages(const Task& task) {
  std::unique_lock turn(checking_, std::defer_lock);
  while (!turn.try_lock_for(20ms)) task.throw_if_cancelled();
  task.throw_if_cancelled();

  std::unique_lock lock(mutex_);
  const Interest interest = interest_;
  const CheckedPtr last = last_;
  const CheckedPtr readable = readable_;
  lock.unlock();
  CheckedPtr checked = check_model(*services_, interest, last, readable, task);
  lock.lock();
  last_ = checked;
  if (checked->analysis) readable_ = checked;
  lock.unlock();
  return {std::move(checked), editor_.abilities().encoding, interest.documents};
}

CheckedPtr OpenModel::last_readable() const {
  const std::scoped_lock lock(mutex_);
  return readable_;
}

bool OpenModel::is_foreign(const CheckedModel& checked) const {
  if (const std::scoped_lock lock(mutex_); readable_ || (interest_.is_named && !interest_.is_guess))
    return false;
  if (checked.buffer_version) return checked.syntax == nullptr && frontend_for_extension(path_) == nullptr;
  return checked.revision && !is_model(path_);
}

std::shared_ptr<const Json> OpenModel::await_status(const Task& task) {
  std::unique_lock lock(mutex_);
  has_published_.wait(lock, task.stop, [&] { return status_ || !interest_.is_named; });
  if (!status_) throw Cancelled();
  return status_;
}

void OpenModel::on_revision(const Snapshot& /*snapshot*/, const Task& /*task*/) { check_again(); }
void OpenModel::on_failure(const std::exception_ptr& /*failure*/) { check_again(); }

void OpenModel::check_again() {
  const std::scoped_lock lock(mutex_);
  restart();
}

void OpenModel::restart() {
  std::exchange(latest_check_, {}).request_stop();
  status_.reset();
  if (!interest_.is_alive()) return;
  services_->workers.post(
      [self = shared_from_this(), stop = latest_check_.get_token()] { self->check(stop); });
}

void OpenModel::check(const std::stop_token& stop) {
  const JointStop joint(stop, services_->workers.stop_token());
  try {
    // Before the file is read, so that no save falls between the two.
    if (!input().buffer) subscribe();
    Activity activity(editor_, "Checking " + title_of({path_}));
    const Task task{.stop = joint.token(), .progress = [&](double share) { activity.report(share); }};
    Pages current = pages(task);
    publish(current, task);
    if (!stamp_of(path_)) await_file(stop);
    if (current.model().buffer_version && current.model().syntax != nullptr) load_for_comparison(task);
  } catch (const Cancelled&) {
    return;  // Another check follows, if one is wanted.
  } catch (const FileChanged&) {
    check_again();
  } catch (const std::exception& error) {
    log_error("checking " + path_ + " failed: " + error.what());
  }
}

void OpenModel::subscribe() {
  if (const std::scoped_lock lock(mutex_); is_subscribed_) return;
  try {
    const std::shared_ptr<Document> document = services_->workspace.open(path_);
    if (const std::scoped_lock lock(mutex_); std::exchange(is_subscribed_, true)) return;
    document->announcer().subscribe(shared_from_this());
  } catch (const IoError&) {
    return;  // The check reports it.
  }
}

/// The daemon can compare a file with its save before only if it has seen that save.
void OpenModel::load_for_comparison(const Task& task) {
  if (!stamp_of(path_)) return;
  subscribe();
  if (services_->workspace.open(path_)->last_read()) return;
  load_saved(*services_, path_, settings_for(*services_, input()), {.stop = task.stop});
}

/// The workspace watches only files that it has once read.
void OpenModel::await_file(const std::stop_token& stop) {
  if (const std::scoped_lock lock(mutex_); is_subscribed_ || stop.stop_requested()) return;
  services_->workers.post_after(200ms, [weak = weak_from_this(), stop] {
    const auto self = weak.lock();
    if (!self) return;
    if (stamp_of(self->path_)) {
      self->check_again();
    } else {
      self->await_file(stop);
    }
  });
}

void OpenModel::publish(Pages& pages, const Task& task) {
  const bool is_no_model = is_foreign(pages.model());
  Report report = report_on(pages, is_no_model, task);
  if (is_no_model) report.problems.clear();
  std::unique_lock lock(mutex_);
  if (is_no_model && !interest_.is_named) report.status.reset();
  std::map<std::uint32_t, std::uint64_t> hashes = interest_.page_hashes;
  lock.unlock();
  for (auto& [page, hash] : hashes) hash = hash_bytes(pages.text(page));

  lock.lock();
  task.throw_if_cancelled();
  for (const auto& [page, hash] : hashes) {
    if (std::exchange(interest_.page_hashes[page], hash) != hash) editor_.refresh_listing(pages.uri(page));
  }
  send(pages, report);
}

void OpenModel::send(const Pages& pages, const Report& report) {
  withdraw([&](std::uint32_t page, const std::string& uri) {
    return report.problems.contains(page) && uri == pages.uri(page);
  });
  for (const auto& [page, problems] : report.problems) {
    const std::string& uri = published_[page] = pages.uri(page);
    editor_.publish_problems({path_, page}, uri, problems.get(), pages.model().buffer_version);
  }
  status_ = report.status;
  if (status_) editor_.publish_status(path_, *status_);
  has_published_.notify_all();
}

void OpenModel::withdraw(const std::function<bool(std::uint32_t, const std::string&)>& stays) {
  std::erase_if(published_, [&](const auto& entry) {
    const auto& [page, uri] = entry;
    if (stays(page, uri)) return false;
    editor_.publish_problems({path_, page}, uri, nullptr);
    return true;
  });
}

}  // namespace graphlens::lsp
