#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "clients/cli/progress_bar.h"
#include "protocol/json.h"

namespace graphlens::cli {

class Connection;

/// The daemon, as commands see it.
class Client {
 public:
  explicit Client(Terminal& err);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Starts the daemon, or replaces one of another build, if need be. Throws the `RpcError` that it answers.
  Json call(std::string_view method, const Json& params);

  /// Connects to whatever daemon runs, of any build, and says whether one does.
  bool attach();
  /// Stops the daemon that is connected, and returns once it has ended.
  void stop_daemon();

  /// Waits for the next notification. Throws `ConnectionLost`.
  Json next_notification();

  ProgressBar& progress() { return progress_; }

 private:
  void connect();
  Json exchange(std::string_view method, Json params);

  ProgressBar progress_;
  std::unique_ptr<Connection> connection_;
  /// Goes out with the first request, so that it costs no round trip.
  std::string greeting_;
  std::deque<std::string> notifications_;
  std::int64_t last_id_ = 0;
};

}  // namespace graphlens::cli
