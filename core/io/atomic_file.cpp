#include "core/io/atomic_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <ranges>
#include <system_error>
#include <utility>

namespace graphlens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_size = 1U << 18U;

[[noreturn]] void throw_exists(const std::string& path) {
  throw WriteError(fmt::format("{} exists; use --force to replace it", path));
}

/// Offers `create` hidden names beside `path` until one is free. Empty, with `errno` set, if it fails.
template <class Create>
std::string create_beside(const std::string& path, Create create) {
  static std::atomic<unsigned> counter;
  while (true) {
    std::string name =
        fs::path(path).replace_filename(fmt::format(".graphlens-{}-{}.tmp", ::getpid(), counter++));
    if (create(name.c_str())) return name;
    if (errno != EEXIST) return {};
  }
}

}  // namespace

void require_replaceable(const std::string& path, bool force) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) return;
  const fs::file_status target = fs::status(path, error);
  if (fs::exists(target) && !fs::is_regular_file(target)) {
    throw WriteError(fmt::format("cannot write {}: it is {}", path,
                                 fs::is_directory(target) ? "a folder" : "not a regular file"));
  }
  if (!force) throw_exists(path);
}

AtomicFile::AtomicFile(std::string path, bool force) : path_(std::move(path)), force_(force) {
  require_replaceable(path_, force_);
  try {
    open();
  } catch (const WriteError&) {
    discard();
    throw;
  }
}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::open() {
  const fs::path folder = fs::path(path_).parent_path();
  fs::path reached;
  for (const fs::path& part : folder) {
    reached /= part;
    if (::mkdir(reached.c_str(), 0777) == 0) made_folders_.push_back(reached);
  }

  // Without a name, it goes even if the process is killed; but not every disk has such files.
  descriptor_ = ::open((folder / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    temporary_ = create_beside(path_, [&](const char* name) {
      descriptor_ = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      return descriptor_ >= 0;
    });
  }
  if (descriptor_ < 0) fail();
  struct stat replaced{};
  if (::stat(path_.c_str(), &replaced) == 0) ::fchmod(descriptor_, replaced.st_mode & 0777U);
}

void AtomicFile::write(std::string_view bytes) {
  size_ += bytes.size();
  if (buffer_.size() + bytes.size() > buffer_size) flush();
  if (bytes.size() > buffer_size) {
    write_through(bytes);
  } else {
    buffer_ += bytes;
  }
}

void AtomicFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void AtomicFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void AtomicFile::finish() {
  flush();
  if (::fdatasync(descriptor_) != 0) fail();
  if (temporary_.empty()) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
    temporary_ = create_beside(path_, [&](const char* name) {
      return ::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (temporary_.empty() || ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

WrittenFile AtomicFile::commit() {
  // Unlike a rename, a link fails if someone has taken the name meanwhile; but not every disk has links.
  if (!force_ && ::link(temporary_.c_str(), path_.c_str()) == 0) {
    ::unlink(temporary_.c_str());
  } else {
    require_replaceable(path_, force_);
    if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  }
  temporary_.clear();
  made_folders_.clear();
  return {path_, size_};
}

void AtomicFile::discard() noexcept {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  for (const fs::path& folder : std::views::reverse(made_folders_)) ::rmdir(folder.c_str());
}

void AtomicFile::fail() const {
  throw WriteError(fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

std::vector<WrittenFile> commit_together(AtomicFile& model, std::deque<AtomicFile>& companions) {
  std::vector<WrittenFile> written;
  written.reserve(companions.size() + 1);
  for (AtomicFile& companion : companions) written.push_back(companion.commit());
  written.insert(written.begin(), model.commit());
  return written;
}

}  // namespace graphlens
