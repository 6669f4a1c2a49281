#include "core/io/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/io/descriptor_reader.h"

namespace graphlens {
namespace {

FileStamp stamp_from(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) { return (time.tv_sec * 1'000'000'000) + time.tv_nsec; };
  return {.device = status.st_dev,
          .inode = status.st_ino,
          .size = static_cast<std::uint64_t>(status.st_size),
          .modified_ns = nanoseconds(status.st_mtim),
          .changed_ns = nanoseconds(status.st_ctim),
          .is_regular = S_ISREG(status.st_mode)};
}

[[noreturn]] void throw_last_error(const std::string& path) {
  throw IoError(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
}

// pread, not mmap: exporters truncate files in place, and a mapped page would then raise SIGBUS.
class FileReader final : public DescriptorReader {
 public:
  FileReader(std::string path, const FileStamp& stamp)
      : path_(std::move(path)),
        stamp_(stamp),
        // Without O_NONBLOCK, a pipe put in the file's place would block the thread; without O_NOCTTY, a
        // terminal would become ours.
        descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
    if (descriptor_ < 0 && errno == ENOENT) throw_changed();
    if (descriptor_ < 0) throw_last_error(path_);
  }
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader() override { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const override { return descriptor_; }

  void read(std::uint64_t offset, std::span<char> into) override {
    while (!into.empty()) {
      const ssize_t count = ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw_last_error(path_);
      if (count == 0) throw_changed();
      into = into.subspan(static_cast<std::size_t>(count));
      offset += static_cast<std::uint64_t>(count);
    }
  }

  void verify_unchanged() override {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0) throw_last_error(path_);
    if (stamp_from(status) != stamp_) throw_changed();
  }

 private:
  [[noreturn]] void throw_changed() const {
    throw FileChanged(fmt::format("{} changed while it was read", path_));
  }

  std::string path_;
  FileStamp stamp_;
  int descriptor_;
};

class FileSource final : public ByteSource {
 public:
  FileSource(std::string path, const FileStamp& stamp) : path_(std::move(path)), stamp_(stamp) {}

  [[nodiscard]] std::uint64_t size() const override { return stamp_.size; }
  [[nodiscard]] std::unique_ptr<ByteReader> open() const override {
    auto reader = std::make_unique<FileReader>(path_, stamp_);
    reader->verify_unchanged();
    return reader;
  }

 private:
  std::string path_;
  FileStamp stamp_;
};

}  // namespace

std::optional<FileStamp> stamp_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return stamp_from(status);
}

std::shared_ptr<const ByteSource> file_source(std::string path, const FileStamp& stamp) {
  return std::make_shared<FileSource>(std::move(path), stamp);
}

std::shared_ptr<const ByteSource> file_source(std::string path) {
  const auto stamp = stamp_of(path);
  if (!stamp) throw_last_error(path);
  if (!stamp->is_regular) throw IoError(fmt::format("cannot read {}: it is not a regular file", path));
  return file_source(std::move(path), *stamp);
}

}  // namespace graphlens
