#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/io/file.h"

namespace graphlens {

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

/// Looks for the file without opening it. With links followed, it must lie under the model's folder, or under
/// the folder that the model itself is a link into: in a Hugging Face cache, both link into one folder of
/// blobs.
ExternalFile locate_external_file(const std::string& model_path, std::string_view location);

}  // namespace graphlens
