#include "core/io/atomic_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <ranges>
#include <system_error>
#include <thread>
#include <utility>

#include "core/io/descriptor_reader.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_size = 1U << 18U;
/// How much the kernel copies between two looks for a cancellation.
constexpr std::uint64_t kernel_step = 1U << 26U;

[[noreturn]] void throw_write_error(const std::string& path) {
  throw WriteError(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

/// In a folder with a default ACL, that takes the umask's place.
bool heeds_umask(const fs::path& folder) {
  return ::getxattr(folder.c_str(), "system.posix_acl_default", nullptr, 0) <= 0;
}

std::optional<mode_t> mode_for(const std::string& path, const WriteRequest& request) {
  for (const std::string* old : {&path, &request.path}) {
    if (struct stat status{}; ::stat(old->c_str(), &status) == 0) return status.st_mode & 0777U;
  }
  if (!request.umask || !heeds_umask(fs::path(path).parent_path())) return std::nullopt;
  return 0666U & ~*request.umask;
}

int open_folder(const fs::path& folder) { return ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); }

}  // namespace

bool is_taken(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

void require_replaceable(const std::string& path, bool force) {
  if (!is_taken(path)) return;
  std::error_code error;
  const fs::file_status target = fs::status(path, error);
  if (fs::exists(target) && !fs::is_regular_file(target)) {
    throw WriteError(fmt::format("cannot write {}: it is {}", path,
                                 fs::is_directory(target) ? "a folder" : "not a regular file"));
  }
  if (!force) throw WriteError(fmt::format("{} exists; use --force to replace it", path));
}

AtomicFile::AtomicFile(std::string path, std::string temporary, const WriteRequest& request)
    : path_(std::move(path)), temporary_(std::move(temporary)), request_(&request) {
  require_replaceable(path_, request.force);
  const std::optional<mode_t> mode = mode_for(path_, request);
  // Without a name, it goes even if the process is killed; but not every disk has such files.
  descriptor_ =
      ::open(fs::path(path_).parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode.value_or(0666));
  has_temporary_name_ = descriptor_ < 0;
  if (has_temporary_name_)
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode.value_or(0666));
  if (descriptor_ < 0) throw_write_error(path_);
  if (mode) ::fchmod(descriptor_, *mode);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (has_temporary_name_) ::unlink(temporary_.c_str());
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

void AtomicFile::copy(ByteReader& reader, ByteRange range) {
  const auto* file = dynamic_cast<const DescriptorReader*>(&reader);
  std::uint64_t done = 0;
  while (file != nullptr && done < range.size) {
    request_->task.throw_if_cancelled();
    flush();
    auto offset = static_cast<off_t>(range.offset + done);
    const ssize_t count = ::copy_file_range(file->descriptor(), &offset, descriptor_, nullptr,
                                            std::min(kernel_step, range.size - done), 0);
    // It does not cross file systems. Any other failure comes again below, where its cause is told.
    if (count <= 0) break;
    done += static_cast<std::uint64_t>(count);
  }
  size_ += done;
  for (std::string piece; done < range.size; done += piece.size()) {
    request_->task.throw_if_cancelled();
    piece.resize(std::min<std::uint64_t>(4 * buffer_size, range.size - done));
    reader.read(range.offset + done, piece);
    write(piece);
  }
}

void AtomicFile::flush() {
  write_through(buffer_);
  buffer_.clear();
}

void AtomicFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_write_error(path_);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void AtomicFile::finish() {
  if (descriptor_ < 0) return;
  flush();
  buffer_.shrink_to_fit();
  if (::fdatasync(descriptor_) != 0) throw_write_error(path_);
}

void AtomicFile::close() {
  if (descriptor_ < 0) return;
  finish();
  if (!has_temporary_name_) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
    if (::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw_write_error(path_);
    has_temporary_name_ = true;
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_write_error(path_);
}

WrittenFile AtomicFile::commit() {
  close();
  // Another program may have taken the name meanwhile; but not every disk can refuse to replace.
  if (request_->force ||
      ::renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) != 0) {
    require_replaceable(path_, request_->force);
    if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw_write_error(path_);
  }
  has_temporary_name_ = false;
  return {path_, size_};
}

NewFolders::~NewFolders() {
  for (const fs::path& folder : std::views::reverse(made_)) ::rmdir(folder.c_str());
}

void NewFolders::make(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& part : folder) {
    reached /= part;
    if (::mkdir(reached.c_str(), 0777) != 0) continue;
    made_.push_back(reached);
    if (struct stat status{}; umask_ && heeds_umask(reached) && ::stat(reached.c_str(), &status) == 0)
      ::chmod(reached.c_str(), (status.st_mode & S_ISGID) | (0777U & ~*umask_));
  }
}

FolderLock::FolderLock(const fs::path& folder, const Task& task) : descriptor_(open_folder(folder)) {
  // A folder that cannot be locked can still be written to.
  while (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (task.stop.stop_requested()) {
      ::close(descriptor_);
      throw Cancelled();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open_folder(folder);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

void exchange_folders(const fs::path& staged, const fs::path& folder) {
  if (::renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) == 0) return;
  throw WriteError(fmt::format("cannot replace the folder {} in one step ({}); write to a new folder",
                               folder.string(), std::generic_category().message(errno)));
}

}  // namespace graphlens
