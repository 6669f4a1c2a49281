#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/ir/byte_source.h"
#include "core/ir/external_file.h"

namespace graphlens {

/// Follows symbolic links. Nothing if there is no such file.
std::optional<FileStamp> stamp_of(const std::string& path);

/// The revision of a regular file that has this stamp.
std::shared_ptr<const ByteSource> file_source(std::string path, const FileStamp& stamp);

/// The present revision. Throws `IoError` if the file is missing or not a regular file.
std::shared_ptr<const ByteSource> file_source(std::string path);

}  // namespace graphlens
