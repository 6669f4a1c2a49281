#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/io/byte_source.h"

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

/// Follows symbolic links. Nothing if there is no such file.
std::optional<FileStamp> stamp_of(const std::string& path);

/// The revision of a regular file that has this stamp.
std::shared_ptr<const ByteSource> file_source(std::string path, const FileStamp& stamp);

/// The present revision. Throws `IoError` if the file is missing or not a regular file.
std::shared_ptr<const ByteSource> file_source(std::string path);

}  // namespace graphlens
