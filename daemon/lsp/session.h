#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/lsp/open_model.h"

namespace graphlens::lsp {

/// One editor, from `initialize` on: its settings, and the models that it has an interest in. Thread-safe.
class Session {
 public:
  Session(Services& services, Editor editor) : services_(&services), editor_(std::move(editor)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Editor& editor() const { return editor_; }

  // None of these blocks.
  std::shared_ptr<OpenModel> change(const std::string& path, const std::function<void(Interest&)>& edit);
  void set_preferences(Preferences preferences);
  void check_all_again();
  void shut_down();
  [[nodiscard]] bool is_shut_down() const;

  /// One that the client has no interest in is made for the caller alone.
  [[nodiscard]] std::shared_ptr<OpenModel> model(const std::string& path) const;
  [[nodiscard]] std::vector<std::shared_ptr<OpenModel>> models() const;

 private:
  [[nodiscard]] std::shared_ptr<OpenModel> find_or_make(const std::string& path) const;

  Services* services_;
  Editor editor_;

  mutable std::mutex mutex_;
  Preferences preferences_;
  std::map<std::string, std::shared_ptr<OpenModel>> models_;
  bool is_shut_down_ = false;
};

}  // namespace graphlens::lsp
