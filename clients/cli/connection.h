#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "os/socket.h"
#include "protocol/framing.h"

namespace graphlens::cli {

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Messages over a connected socket. Sending never blocks, since the daemon stops reading while its answers
/// wait.
class Connection {
 public:
  explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

  /// It goes out in `flush`. A failure shows in `wait`, after whatever the daemon said before it hung up.
  void send(std::string_view body) { unsent_ += frame(body); }
  /// Sends what fits.
  void flush();
  [[nodiscard]] bool has_unsent() const { return !unsent_.empty(); }
  /// Asks for a sign of life, which `wait` reports and `next` leaves out.
  void ping();

  /// Until bytes have come, more can be sent, `other` can be read, or the time is up. Throws
  /// `ConnectionLost`.
  Readable wait(int timeout_ms, int other = -1);
  /// The body of the next message that has come whole.
  std::optional<std::string> next();

  [[nodiscard]] int socket() const { return socket_.get(); }

 private:
  Descriptor socket_;
  FrameReader frames_;
  std::string unsent_;
  std::size_t sent_ = 0;
};

}  // namespace graphlens::cli
