#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/writer.h"
#include "os/descriptor.h"

// The steps that a write is made of; core/io/output_files.h puts them in order. All throw `WriteError`.
namespace graphlens {

/// Whether the name is taken, if only by a link that leads nowhere.
bool is_taken(const std::filesystem::path& path);

/// Throws if `path` is taken and may not be replaced.
void require_replaceable(const std::string& path, bool force);

/// A file that comes to be whole, or not at all: until `commit`, destroying it leaves no trace. A link at
/// `path` is replaced, not written through.
class AtomicFile {
 public:
  /// `temporary` is a free name in the same folder. The file takes the permissions of the one that it
  /// replaces, or else of the request's output, or else what the request's umask leaves.
  AtomicFile(std::string path, std::string temporary, const WriteRequest& request);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// Has the kernel do it where it can; some file systems then share the blocks.
  void copy(ByteReader& reader, ByteRange range);
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Brings the content to the disk, where it may yet fail for want of room.
  void finish();
  /// Finishes it, and frees its descriptor. It then has its temporary name.
  void close();
  /// Gives the file its name.
  WrittenFile commit();

 private:
  void flush();
  void write_through(std::string_view bytes);

  std::string path_;
  std::string temporary_;
  const WriteRequest* request_;
  Descriptor descriptor_;
  bool has_temporary_name_ = false;
  std::string buffer_;
  std::uint64_t size_ = 0;
};

/// Makes missing folders, and in the end removes those of them that are empty.
class NewFolders {
 public:
  explicit NewFolders(std::optional<unsigned> umask) : umask_(umask) {}
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders();

  /// A failure shows when a file is made there.
  void make(const std::filesystem::path& folder);

 private:
  std::optional<unsigned> umask_;
  std::vector<std::filesystem::path> made_;
};

/// Has the writers of one folder take turns, in whichever process they run. It needs no file, and ends with
/// its process.
class FolderLock {
 public:
  /// Waits for its turn. Throws `Cancelled`.
  FolderLock(const std::filesystem::path& folder, const Task& task);

 private:
  Descriptor descriptor_;
};

/// Brings a folder's names to the disk, so that a power cut keeps the order of renames.
void sync_folder(const std::filesystem::path& folder);

/// Gives each the other's name, in one step.
void exchange_folders(const std::filesystem::path& staged, const std::filesystem::path& folder);

}  // namespace graphlens
