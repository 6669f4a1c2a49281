#include "clients/cli/launcher.h"

#include <fcntl.h>
#include <spawn.h>

#include <array>
#include <filesystem>

#include "protocol/endpoint.h"

namespace graphlens::cli {
namespace {

void launch(const Descriptor& listener, const std::string& socket) {
  std::string executable = daemon_executable();
  std::string flag = inherit_socket_flag;
  const std::array<char*, 3> arguments{executable.data(), flag.data(), nullptr};
  const std::string log = log_path(socket);

  // Whoever reads our output waits for all its writers, so the daemon gets none of our descriptors. What the
  // loader or a crash has to say goes to the log.
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, listener.get(), inherited_socket);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addclosefrom_np(&files, inherited_socket + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  const int error =
      ::posix_spawn(nullptr, executable.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + executable);
}

}  // namespace

std::string daemon_executable() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("graphlensd");
}

Descriptor connect_or_launch(const std::string& socket) {
  while (true) {
    if (Descriptor connection = connect_to(socket)) return connection;
    if (const Descriptor listener = listen_at(socket)) {
      Descriptor connection = connect_to(socket);
      launch(listener, socket);
      return connection;
    }
  }
}

}  // namespace graphlens::cli
