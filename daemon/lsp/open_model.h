#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "daemon/lsp/editor.h"
#include "daemon/lsp/problems.h"
#include "daemon/workspace/announcer.h"

namespace graphlens::lsp {

/// What a client holds of a model.
struct Interest : CheckInput {
  /// By `graphlens/openModel`.
  bool is_named = false;
  /// Whether the client went by the file's name alone, and so may have named what is no model.
  bool is_guess = false;
  /// The open documents' URIs, as the client spells them.
  std::map<std::uint32_t, std::string> documents;
  /// Of the text that the client has of each open page.
  std::map<std::uint32_t, std::uint64_t> page_hashes;

  [[nodiscard]] bool is_alive() const { return is_named || !documents.empty(); }
};

/// One model in one session. While the client has an interest in it, it keeps the client's problems and
/// listings current. Thread-safe.
///
/// Each change stops the check under way and starts another, and only a check that was not stopped
/// publishes. So the last word is always about the latest state.
class OpenModel final : public Subscription, public std::enable_shared_from_this<OpenModel> {
 public:
  OpenModel(Services& services, Editor editor, CheckInput input);

  /// It does not block. Returns whether the interest is still alive; if not, the problems are withdrawn.
  bool change(const std::function<void(Interest&)>& edit);
  [[nodiscard]] CheckInput input() const;

  /// The model as it is now. Throws `Cancelled` and `FileChanged`.
  Pages pages(const Task& task);
  /// The last state that had an analysis, if any.
  [[nodiscard]] CheckedPtr last_readable() const;
  /// Whether it only has an extension that models share, as a Triton configuration or a fingerprint.pb does.
  [[nodiscard]] bool is_foreign(const CheckedModel& checked) const;
  /// Waits until the changes so far have been published. Throws `Cancelled`, also if the client lets go.
  std::shared_ptr<const Json> await_status(const Task& task);

  void on_revision(const Snapshot& snapshot, const Task& task) override;
  void on_failure(const std::exception_ptr& failure) override;

 private:
  void check_again();
  void restart();
  void check(const std::stop_token& stop);
  void subscribe();
  void load_for_comparison(const Task& task);
  void await_file(const std::stop_token& stop);
  void publish(Pages& pages, const Task& task);
  void send(const Pages& pages, const Report& report);
  void withdraw(const std::function<bool(std::uint32_t page, const std::string& uri)>& stays);

  Services* services_;
  Editor editor_;
  std::string path_;
  /// Checks take turns, so that requests share one.
  std::timed_mutex checking_;

  mutable std::mutex mutex_;
  std::condition_variable_any has_published_;
  Interest interest_;
  std::stop_source latest_check_;
  CheckedPtr last_;
  CheckedPtr readable_;
  bool is_subscribed_ = false;
  /// The URIs that have problems on them, by page.
  std::map<std::uint32_t, std::string> published_;
  /// Null while a check is due.
  std::shared_ptr<const Json> status_;
};

}  // namespace graphlens::lsp
