#include "core/io/atomic_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ranges>
#include <system_error>
#include <thread>
#include <utility>

#include "core/io/descriptor_reader.h"
#include "os/file.h"

namespace graphlens {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_size = 1U << 18U;
/// How much the kernel copies between two looks for a cancellation.
constexpr std::uint64_t kernel_step = 1U << 26U;

[[noreturn]] void throw_write_error(const std::string& path, const std::error_code& error = last_error()) {
  throw WriteError(fmt::format("cannot write {}: {}", path, error.message()));
}

std::optional<unsigned> mode_for(const std::string& path, const WriteRequest& request) {
  for (const std::string* old : {&path, &request.path}) {
    std::error_code error;
    const fs::perms permissions = fs::status(*old, error).permissions();
    if (!error) return static_cast<unsigned>(permissions & fs::perms::all);
  }
  if (!request.umask || has_default_acl(fs::path(path).parent_path())) return std::nullopt;
  return 0666U & ~*request.umask;
}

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
  const std::optional<unsigned> mode = mode_for(path_, request);
  descriptor_ = create_nameless_file(fs::path(path_).parent_path(), mode);
  has_temporary_name_ = !descriptor_;
  if (has_temporary_name_) descriptor_ = create_file(temporary_, mode);
  if (!descriptor_) throw_write_error(path_);
}

AtomicFile::~AtomicFile() {
  if (std::error_code error; has_temporary_name_) fs::remove(temporary_, error);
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
    const std::uint64_t count = copy_in_kernel(file->descriptor(), range.offset + done,
                                               std::min(kernel_step, range.size - done), descriptor_.get());
    // It does not cross file systems. Any other failure comes again below, where its cause is told.
    if (count == 0) break;
    done += count;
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
  if (!write_all(descriptor_.get(), bytes)) throw_write_error(path_);
}

void AtomicFile::finish() {
  if (!descriptor_) return;
  flush();
  buffer_.shrink_to_fit();
  if (!sync_to_disk(descriptor_.get())) throw_write_error(path_);
}

void AtomicFile::close() {
  if (!descriptor_) return;
  finish();
  if (!has_temporary_name_ && !give_name(descriptor_.get(), temporary_)) throw_write_error(path_);
  has_temporary_name_ = true;
  if (!descriptor_.close()) throw_write_error(path_);
}

WrittenFile AtomicFile::commit() {
  close();
  // Another program may have taken the name meanwhile; but not every disk can refuse to replace.
  if (request_->force || !rename_without_replacing(temporary_, path_)) {
    require_replaceable(path_, request_->force);
    std::error_code error;
    fs::rename(temporary_, path_, error);
    if (error) throw_write_error(path_, error);
  }
  has_temporary_name_ = false;
  return {path_, size_};
}

NewFolders::~NewFolders() {
  std::error_code error;
  for (const fs::path& folder : std::views::reverse(made_)) {
    // A file may have taken its name since.
    if (fs::is_directory(fs::symlink_status(folder, error))) fs::remove(folder, error);
  }
}

void NewFolders::make(const fs::path& folder) {
  fs::path reached;
  std::error_code error;
  for (const fs::path& part : folder) {
    reached /= part;
    if (!fs::create_directory(reached, error)) continue;
    made_.push_back(reached);
    if (!umask_ || has_default_acl(reached)) continue;
    const fs::perms inherited = fs::status(reached, error).permissions() & fs::perms::set_gid;
    fs::permissions(reached, inherited | static_cast<fs::perms>(0777U & ~*umask_), error);
  }
}

FolderLock::FolderLock(const fs::path& folder, const Task& task) : descriptor_(open_to_read(folder)) {
  // A folder that cannot be locked can still be written to.
  while (!try_lock(descriptor_.get())) {
    task.throw_if_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void sync_folder(const fs::path& folder) { sync_to_disk(open_to_read(folder).get()); }

void exchange_folders(const fs::path& staged, const fs::path& folder) {
  if (exchange_names(staged, folder)) return;
  throw WriteError(fmt::format("cannot replace the folder {} in one step ({}); write to a new folder",
                               folder.string(), last_error().message()));
}

}  // namespace graphlens
