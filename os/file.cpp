#include "os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "os/process.h"

namespace graphlens {
namespace {

FileStatus status_from(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) { return (time.tv_sec * 1'000'000'000) + time.tv_nsec; };
  return {status.st_dev,
          status.st_ino,
          static_cast<std::uint64_t>(status.st_size),
          nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim),
          S_ISREG(status.st_mode)};
}

Descriptor open_new(const std::string& path, int flags, std::optional<unsigned> mode) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC | flags, mode.value_or(0666)));
  if (file && mode) ::fchmod(file.get(), *mode);
  return file;
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

std::optional<FileStatus> status_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

Descriptor open_to_read(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

std::string read_head(const std::string& path, std::size_t size) {
  std::string buffer(size, '\0');
  return std::string(read_some(open_to_read(path).get(), buffer));
}

std::optional<std::uint64_t> inode_of(const std::string& path) {
  return status_of(path).transform([](const FileStatus& status) { return status.inode; });
}

Descriptor create_file(const std::string& path, std::optional<unsigned> mode) {
  return open_new(path, O_CREAT | O_EXCL, mode);
}

Descriptor create_nameless_file(const std::string& folder, std::optional<unsigned> mode) {
  return open_new(folder, O_TMPFILE, mode);
}

bool give_name(int nameless, const std::string& path) {
  const std::string link = "/proc/self/fd/" + std::to_string(nameless);
  return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool rename_without_replacing(const std::string& from, const std::string& to) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

bool exchange_names(const std::string& one, const std::string& other) {
  return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

bool has_default_acl(const std::string& folder) {
  return ::getxattr(folder.c_str(), "system.posix_acl_default", nullptr, 0) > 0;
}

bool try_lock(int descriptor) { return ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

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
  const int copy = create_nameless_file(fs::temp_directory_path(), 0600).release();
  if (copy < 0) throw_errno("cannot make a temporary copy of " + path);
  std::string buffer(1UZ << 16U, '\0');
  for (std::string_view bytes; !(bytes = read_some(source.get(), buffer)).empty();) {
    if (!write_all(copy, bytes)) throw_errno("cannot make a temporary copy of " + path);
  }
  return fs::canonical("/proc/self/fd") / std::to_string(copy);
}

}  // namespace graphlens
