#include "core/io/file.h"

#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "core/io/descriptor_reader.h"
#include "os/file.h"

namespace graphlens {
namespace {

FileStamp stamp_from(const FileStatus& status) {
  return {status.device, status.inode, status.size, status.modified_ns, status.changed_ns, status.is_regular};
}

[[noreturn]] void throw_last_error(const std::string& path) {
  throw IoError(fmt::format("cannot read {}: {}", path, last_error().message()));
}

// pread, not mmap: exporters truncate files in place, and a mapped page would then raise SIGBUS.
class FileReader final : public DescriptorReader {
 public:
  FileReader(std::string path, const FileStamp& stamp)
      : path_(std::move(path)), stamp_(stamp), descriptor_(open_to_read(path_)) {
    if (!descriptor_ && last_error() == std::errc::no_such_file_or_directory) throw_changed();
    if (!descriptor_) throw_last_error(path_);
  }

  [[nodiscard]] int descriptor() const override { return descriptor_.get(); }

  void read(std::uint64_t offset, std::span<char> into) override {
    while (!into.empty()) {
      const std::optional<std::size_t> count = read_at(descriptor(), offset, into);
      if (!count) throw_last_error(path_);
      if (*count == 0) throw_changed();
      into = into.subspan(*count);
      offset += *count;
    }
  }

  void verify_unchanged() override {
    const auto status = status_of(descriptor());
    if (!status) throw_last_error(path_);
    if (stamp_from(*status) != stamp_) throw_changed();
  }

 private:
  [[noreturn]] void throw_changed() const {
    throw FileChanged(fmt::format("{} changed while it was read", path_));
  }

  std::string path_;
  FileStamp stamp_;
  Descriptor descriptor_;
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

std::optional<FileStamp> stamp_of(const std::string& path) { return status_of(path).transform(stamp_from); }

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
