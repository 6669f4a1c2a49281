#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <string>

namespace graphlens {

/// What waits to be written to a socket. Any thread may use it, and none blocks: a worker's answer mostly
/// goes out at once, with no hop to another thread.
class Outbox {
 public:
  explicit Outbox(int socket) : socket_(socket) {}

  /// Whether all has gone out. If not, call `flush` when the socket has room.
  bool send(std::string bytes);
  void flush();
  /// Drops what waits and what comes later. Call it before the socket is closed.
  void close();

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Whether it was closed, or the other side has gone.
  [[nodiscard]] bool is_broken() const { return is_broken_; }

 private:
  void write_what_fits();

  int socket_;
  std::mutex mutex_;
  std::deque<std::string> messages_;
  /// Of the first message.
  std::size_t written_ = 0;
  std::atomic<std::size_t> size_ = 0;
  std::atomic<bool> is_broken_ = false;
};

}  // namespace graphlens
