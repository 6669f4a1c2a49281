#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "clients/cli/connection.h"
#include "clients/cli/progress_bar.h"
#include "protocol/json.h"

namespace graphlens::cli {

/// The daemon's process is there, but gives no sign of life.
class DaemonFrozen : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The daemon, as commands see it.
class Client {
 public:
  explicit Client(Terminal& err) : err_(&err), progress_(err) {}

  /// Starts a daemon if none runs that suits this client. Throws the `RpcError` that it answers.
  Json call(std::string_view method, const Json& params);
  /// Has the daemon start on a request that `call` will make later. The calls must come in the same order.
  void send_ahead(std::string_view method, const Json& params);

  /// Connects to whatever daemon runs, of any build, and says whether one does.
  bool attach();
  /// Stops the daemon that is connected, by force if it is frozen, and returns once it has ended.
  void stop_daemon();

  /// Waits for the next notification. Throws `ConnectionLost`.
  Json next_notification();

  /// That of the last call.
  Connection& connection() { return *connection_; }
  ProgressBar& progress() { return progress_; }

 private:
  struct SentAhead {
    std::int64_t id = 0;
    /// The method and its parameters.
    std::string request;
    /// Empty until it has come.
    std::string answer;
  };

  void connect();
  std::int64_t send(std::string_view method, Json params);
  Json exchange(std::string_view method, const Json& params);
  /// The next message. Throws `DaemonFrozen` after `patience` seconds without a sign of life.
  std::string receive(int patience = 20);

  Terminal* err_;
  ProgressBar progress_;
  std::string socket_;
  std::optional<std::uint64_t> socket_inode_;
  std::optional<Connection> connection_;
  std::deque<std::string> notifications_;
  std::deque<SentAhead> sent_ahead_;
  std::int64_t last_id_ = 0;
};

}  // namespace graphlens::cli
