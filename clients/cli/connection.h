#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "protocol/descriptor.h"
#include "protocol/framing.h"

namespace graphlens::cli {

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Blocking messages over a connected socket.
class Connection {
 public:
  explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

  /// Framed messages. A failure shows in `receive`, after whatever the daemon said before it hung up.
  void send(std::string_view bytes);
  /// The next message's body. Throws `ConnectionLost`.
  std::string receive();
  /// Drops all that comes until the daemon hangs up.
  void wait_for_end();

 private:
  Descriptor socket_;
  FrameReader frames_;
};

}  // namespace graphlens::cli
