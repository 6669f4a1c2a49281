#include "protocol/endpoint.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <filesystem>
#include <stdexcept>

#include "protocol/environment.h"

namespace graphlens {
namespace {

constexpr mode_t private_file = 0600;
constexpr mode_t private_folder = 0700;

void make_private_folder(const std::string& folder) {
  if (::mkdir(folder.c_str(), private_folder) != 0 && errno != EEXIST) throw_errno("cannot create " + folder);
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0) throw_errno("cannot use " + folder);
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & 077U) != 0) {
    throw std::runtime_error(folder + " must be a folder that only you can enter; or set GRAPHLENS_SOCKET");
  }
}

/// After `su`, the variable still names the other user's folder.
std::string runtime_folder() {
  const std::string folder(environment("XDG_RUNTIME_DIR"));
  struct stat status{};
  if (folder.starts_with('/') && ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid()) {
    return folder + "/graphlens";
  }
  return "/tmp/graphlens-" + std::to_string(::geteuid());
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

Descriptor new_socket() {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) throw_errno("cannot create a socket");
  return socket;
}

void remove_stale_socket(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) throw std::runtime_error(path + " exists and is not a socket");
  ::unlink(path.c_str());
}

}  // namespace

std::string socket_path() {
  if (const auto named = environment("GRAPHLENS_SOCKET"); !named.empty())
    return std::filesystem::absolute(named);
  const std::string folder = runtime_folder();
  make_private_folder(folder);
  return folder + "/daemon.sock";
}

std::string log_path(const std::string& socket) { return socket + ".log"; }

Descriptor connect_to(const std::string& socket) {
  Descriptor connection = new_socket();
  if (!attach(::connect, connection, socket)) {
    if (errno == ENOENT || errno == ECONNREFUSED) return {};
    throw_errno("cannot connect to " + socket);
  }
  if (!peer_is_same_user(connection.get())) throw std::runtime_error("another user listens at " + socket);
  return connection;
}

Descriptor listen_at(const std::string& socket) {
  const std::string lock_path = socket + ".lock";
  const Descriptor lock(::open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, private_file));
  if (!lock || ::flock(lock.get(), LOCK_EX) != 0) throw_errno("cannot listen at " + socket);
  if (connect_to(socket)) return {};

  remove_stale_socket(socket);
  Descriptor listener = new_socket();
  // Nobody can connect before `listen`, so the mode is set in time.
  if (!attach(::bind, listener, socket) || ::chmod(socket.c_str(), private_file) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    throw_errno("cannot listen at " + socket);
  }
  return listener;
}

bool peer_is_same_user(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == ::geteuid();
}

}  // namespace graphlens
