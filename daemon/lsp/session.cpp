#include "daemon/lsp/session.h"

#include <fmt/format.h>

#include <ranges>

#include "daemon/log.h"
#include "daemon/services.h"
#include "protocol/error.h"
#include "protocol/limits.h"

namespace graphlens::lsp {

Session::~Session() {
  try {
    shut_down();
  } catch (const std::exception& error) {
    log_error(error.what());
  }
}

std::shared_ptr<OpenModel> Session::change(const std::string& path,
                                           const std::function<void(Interest&)>& edit) {
  const std::scoped_lock lock(mutex_);
  if (is_shut_down_) throw Cancelled();
  if (models_.size() == limits::subscriptions && !models_.contains(path)) {
    throw RpcError(ErrorCode::limit_exceeded,
                   fmt::format("past the limit of {} open models", limits::subscriptions));
  }
  std::shared_ptr<OpenModel> model = find_or_make(path);
  if (model->change(edit)) {
    models_[path] = model;
  } else if (models_.erase(path) != 0) {
    // Freeing a large model takes a while.
    services_->workers.post_after(std::chrono::milliseconds(100), [unused = model] {});
  }
  return model;
}

void Session::set_preferences(Preferences preferences) {
  {
    const std::scoped_lock lock(mutex_);
    preferences_ = std::move(preferences);
  }
  check_all_again();
}

void Session::check_all_again() {
  const std::scoped_lock lock(mutex_);
  for (const auto& model : std::views::values(models_)) {
    model->change([&](Interest& interest) { interest.session = preferences_; });
  }
  if (!models_.empty()) editor_.refresh_hints();
}

void Session::shut_down() {
  const std::scoped_lock lock(mutex_);
  is_shut_down_ = true;
  for (const auto& model : std::views::values(models_)) {
    model->change([](Interest& interest) {
      interest.is_named = false;
      interest.documents.clear();
    });
  }
  services_->workers.post([unused = std::exchange(models_, {})] {});
}

bool Session::is_shut_down() const {
  const std::scoped_lock lock(mutex_);
  return is_shut_down_;
}

std::shared_ptr<OpenModel> Session::model(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  return find_or_make(path);
}

std::vector<std::shared_ptr<OpenModel>> Session::models() const {
  const std::scoped_lock lock(mutex_);
  return {std::from_range, std::views::values(models_)};
}

std::shared_ptr<OpenModel> Session::find_or_make(const std::string& path) const {
  if (const auto found = models_.find(path); found != models_.end()) return found->second;
  return std::make_shared<OpenModel>(*services_, editor_, CheckInput{.path = path, .session = preferences_});
}

}  // namespace graphlens::lsp
