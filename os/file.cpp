#include "os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <stdexcept>

#include "os/process.h"

namespace graphlens {

Descriptor open_to_read(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

std::string read_head(const std::string& path, std::size_t size) {
  std::string buffer(size, '\0');
  return std::string(read_some(open_to_read(path).get(), buffer));
}

std::optional<std::uint64_t> inode_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status.st_ino) : std::nullopt;
}

Descriptor create_private_file(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

Descriptor lock_file(const std::string& path) {
  Descriptor lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  return lock && ::flock(lock.get(), LOCK_EX) == 0 ? std::move(lock) : Descriptor();
}

std::string private_runtime_folder() {
  const std::string base(environment("XDG_RUNTIME_DIR"));
  struct stat status{};
  // After `su`, the variable still names the other user's folder.
  const bool is_own =
      base.starts_with('/') && ::stat(base.c_str(), &status) == 0 && status.st_uid == ::geteuid();
  std::string folder = is_own ? base + "/graphlens" : "/tmp/graphlens-" + std::to_string(::geteuid());

  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("cannot create " + folder);
  if (::lstat(folder.c_str(), &status) != 0) throw_errno("cannot use " + folder);
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & 077U) != 0) {
    throw std::runtime_error(folder + " must be a folder that only you can enter; or set GRAPHLENS_SOCKET");
  }
  return folder;
}

bool is_private_to_process(const std::string& path) {
  constexpr std::array places{"/dev/stdin/", "/dev/stdout/", "/dev/stderr/",
                              "/dev/fd/",    "/proc/self/",  "/proc/thread-self/"};
  const std::string folder = std::filesystem::path(path).lexically_normal() / "";
  return std::ranges::any_of(places, [&](const char* place) { return folder.starts_with(place); });
}

std::string shareable_path(const std::string& path) {
  namespace fs = std::filesystem;
  if (!is_private_to_process(path)) return path;
  std::error_code error;
  // By its own name, a model has its external data and its configuration beside it.
  if (const fs::path real = fs::canonical(path, error); !error && !fs::is_fifo(real, error)) return real;

  const Descriptor source = open_to_read(path);
  if (!source || ::fcntl(source.get(), F_SETFL, 0) != 0) throw_errno("cannot read " + path);
  // Never closed.
  const int copy = ::open(fs::temp_directory_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (copy < 0) throw_errno("cannot make a temporary copy of " + path);
  std::string buffer(1UZ << 16U, '\0');
  for (std::string_view bytes; !(bytes = read_some(source.get(), buffer)).empty();) {
    if (!write_all(copy, bytes)) throw_errno("cannot make a temporary copy of " + path);
  }
  return fs::canonical("/proc/self/fd") / std::to_string(copy);
}

}  // namespace graphlens
