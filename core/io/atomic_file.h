#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/writer.h"

namespace graphlens {

/// Throws `WriteError` if `path` is taken and may not be replaced.
void require_replaceable(const std::string& path, bool force);

/// A file that comes to be whole, or not at all: until `commit`, it has a temporary name, and destroying it
/// leaves no trace. A link at `path` is replaced, not written through. All of it throws `WriteError`.
class AtomicFile {
 public:
  /// Makes the folders that are missing.
  AtomicFile(std::string path, bool force);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Brings the content to the disk, where it may yet fail for want of room.
  void finish();
  /// Gives the finished file its name.
  WrittenFile commit();

 private:
  void open();
  void flush();
  void write_through(std::string_view bytes);
  void discard() noexcept;
  [[noreturn]] void fail() const;

  std::string path_;
  bool force_;
  std::string temporary_;
  std::vector<std::filesystem::path> made_folders_;
  int descriptor_ = -1;
  std::string buffer_;
  std::uint64_t size_ = 0;
};

/// Commits the model last, so that whoever sees it finds the files that it needs. It is first in the result.
std::vector<WrittenFile> commit_together(AtomicFile& model, std::deque<AtomicFile>& companions);

}  // namespace graphlens
