#include "os/socket.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>

namespace graphlens {
namespace {

Descriptor new_socket(int family) {
  Descriptor socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) throw_errno("cannot create a socket");
  return socket;
}

/// Calls `connect` or `bind`.
bool attach(decltype(&::connect) call, const Descriptor& socket, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    throw std::runtime_error("the socket's path is longer than the system's limit of " +
                             std::to_string(sizeof address.sun_path - 1) + " bytes: " + path);
  }
  path.copy(std::data(address.sun_path), path.size());
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

Descriptor connect_to_path(const std::string& path) {
  Descriptor socket = new_socket(AF_UNIX);
  if (attach(::connect, socket, path)) return socket;
  if (errno == ENOENT || errno == ECONNREFUSED) return {};
  throw_errno("cannot connect to " + path);
}

Descriptor listen_at_path(const std::string& path) {
  Descriptor socket = new_socket(AF_UNIX);
  // Nobody can connect before `listen`, so the mode is set in time.
  if (!attach(::bind, socket, path) || ::chmod(path.c_str(), 0600) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0)
    throw_errno("cannot listen at " + path);
  return socket;
}

std::optional<int> peer_process(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool is_own =
      ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
  return is_own ? std::optional(peer.pid) : std::nullopt;
}

Descriptor listen_on_loopback(std::uint16_t& port) {
  Descriptor socket = new_socket(AF_INET);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int yes = 1;
  if (::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      ::bind(socket.get(), generic, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0) {
    throw_errno("cannot listen on 127.0.0.1:" + std::to_string(port));
  }
  port = ntohs(address.sin_port);
  return socket;
}

Descriptor accept_connection(int listener, std::chrono::seconds timeout) {
  Descriptor socket(::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
  const timeval time{.tv_sec = timeout.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket.get(), SOL_SOCKET, option, &time, sizeof time);
  return socket;
}

std::optional<std::size_t> send_bytes(int socket, std::string_view bytes, bool blocks) {
  const ssize_t count =
      ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | (blocks ? 0 : MSG_DONTWAIT));
  if (count >= 0) return static_cast<std::size_t>(count);
  return errno == EAGAIN || errno == EINTR ? std::optional(0UZ) : std::nullopt;
}

void stop_sending(int socket) { ::shutdown(socket, SHUT_WR); }

bool has_hung_up(int socket) {
  pollfd state{.fd = socket};
  return ::poll(&state, 1, 0) == 1;
}

Readable await_input(int socket, bool wants_room, int other, int timeout_ms) {
  std::array ends{pollfd{.fd = socket, .events = static_cast<short>(POLLIN | (wants_room ? POLLOUT : 0))},
                  pollfd{.fd = other, .events = POLLIN}};
  if (::poll(ends.data(), ends.size(), timeout_ms) < 0 && errno != EINTR)
    throw_errno("cannot wait for input");
  return {.socket = (ends[0].revents & ~POLLOUT) != 0, .other = ends[1].revents != 0};
}

}  // namespace graphlens
