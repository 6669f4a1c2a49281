#include "protocol/endpoint.h"

#include <filesystem>
#include <stdexcept>

#include "os/file.h"
#include "os/process.h"
#include "os/socket.h"

namespace graphlens {

std::string daemon_executable() { return own_executable().replace_filename("graphlensd"); }

std::string socket_path() {
  if (const auto named = environment("GRAPHLENS_SOCKET"); !named.empty())
    return std::filesystem::absolute(named);
  // A process's groups decide which files it can open, and whose its new files are.
  const int self = own_process();
  std::string view = file_system_view(self) + process_status(self, "Gid") + process_status(self, "Groups");
  // Without an onnxruntime of its own, a daemon runs models with that of its Python environment.
  if (const auto folder = installation_folder(); !inode_of(folder / "lib/graphlens/libonnxruntime.so"))
    view += folder;
  return private_runtime_folder() + "/" + build_id_of(daemon_executable()).substr(0, 12) + "-" +
         std::to_string(static_cast<std::uint32_t>(std::hash<std::string>()(view))) + ".sock";
}

std::string log_path(const std::string& socket) { return socket + ".log"; }
std::string crash_record_path(const std::string& socket) { return socket + ".work"; }

Descriptor connect_to(const std::string& socket) {
  Descriptor connection = connect_to_path(socket);
  if (connection && !peer_process(connection.get()))
    throw std::runtime_error("another user listens at " + socket);
  return connection;
}

Descriptor listen_at(const std::string& socket) {
  namespace fs = std::filesystem;
  const Descriptor lock = lock_file(socket + ".lock");
  if (!lock) throw_errno("cannot listen at " + socket);
  if (connect_to(socket)) return {};

  std::error_code error;
  if (const fs::file_status stale = fs::symlink_status(socket, error);
      fs::exists(stale) && !fs::is_socket(stale))
    throw std::runtime_error(socket + " exists and is not a socket");
  fs::remove(socket, error);
  return listen_at_path(socket);
}

void give_up_socket(const std::string& socket, std::optional<std::uint64_t> inode) {
  const Descriptor lock = lock_file(socket + ".lock");
  if (!inode || inode_of(socket) != inode) return;
  std::error_code error;
  // The next daemon must not take the work in it for work that ended in a crash.
  std::filesystem::remove(crash_record_path(socket), error);
  std::filesystem::remove(socket, error);
}

}  // namespace graphlens
