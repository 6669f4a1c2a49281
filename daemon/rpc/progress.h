#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "protocol/json.h"

namespace graphlens {

class Link;

/// LSP's work-done progress, for a request that has a `workDoneToken`. Quick work reports nothing.
class Progress {
 public:
  Progress(std::weak_ptr<Link> link, std::string_view title, const Json& params);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// For `Task::progress`; empty if the client did not ask.
  std::function<void(double)> reporter();

 private:
  void report(double share);
  void send(const Json& value) const;

  std::weak_ptr<Link> link_;
  std::string_view title_;
  const Json* token_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  int percentage_ = 0;
  bool has_begun_ = false;
};

}  // namespace graphlens
