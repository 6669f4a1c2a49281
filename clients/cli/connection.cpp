#include "clients/cli/connection.h"

#include <sys/socket.h>

#include <array>

namespace graphlens::cli {
namespace {

using Chunk = std::array<char, 16UZ << 10U>;

}  // namespace

void Connection::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

std::string Connection::receive() {
  Chunk chunk{};
  while (true) {
    if (auto body = frames_.next()) return std::move(*body);
    const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), 0);
    if (count <= 0) throw ConnectionLost("the daemon hung up");
    frames_.feed({chunk.data(), static_cast<std::size_t>(count)});
  }
}

void Connection::wait_for_end() {
  Chunk chunk{};
  while (::recv(socket_.get(), chunk.data(), chunk.size(), 0) > 0) {
  }
}

}  // namespace graphlens::cli
