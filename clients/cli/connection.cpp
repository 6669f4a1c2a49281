#include "clients/cli/connection.h"

#include <array>

namespace graphlens::cli {
namespace {

/// How a ping and its answer both start.
constexpr std::string_view ping_head = R"({"jsonrpc":"2.0","id":"graphlens-ping",)";

}  // namespace

void Connection::ping() { send(std::string(ping_head) + R"("method":"daemon/ping"})"); }

void Connection::flush() {
  if (!has_unsent()) return;
  const std::string_view rest = std::string_view(unsent_).substr(sent_);
  sent_ += send_bytes(socket(), rest).value_or(rest.size());
  if (sent_ == unsent_.size()) unsent_.erase(0, std::exchange(sent_, 0));
}

Readable Connection::wait(int timeout_ms, int other) {
  const Readable readable = await_input(socket(), has_unsent(), other, timeout_ms);
  if (readable.socket) {
    std::array<char, 32UZ << 10U> buffer{};
    const std::string_view bytes = read_some(socket(), buffer);
    if (bytes.empty()) throw ConnectionLost("the daemon hung up");
    frames_.feed(bytes);
  }
  return readable;
}

std::optional<std::string> Connection::next() {
  std::optional<std::string> body = frames_.next();
  while (body && body->starts_with(ping_head)) body = frames_.next();
  return body;
}

}  // namespace graphlens::cli
