#pragma once

#include <cstdint>
#include <string>

namespace graphlens {

/// What `stat` tells of a revision. Two saves of one size within a clock tick can share a stamp.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;
  bool is_regular = false;

  bool operator==(const FileStamp&) const = default;
};

/// A file of weights that a model names.
struct ExternalFile {
  enum class Status : std::uint8_t { found, missing, not_regular, outside_folder };

  /// As the model writes it.
  std::string location;
  /// `location` under the model's folder, links not followed; empty if it plainly leads elsewhere.
  std::string path;
  Status status = Status::missing;
  /// Only a file that is `found` has one, or may be read.
  FileStamp stamp;

  bool operator==(const ExternalFile&) const = default;
};

}  // namespace graphlens
