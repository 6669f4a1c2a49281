#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/io/file.h"
#include "core/io/frontend.h"

namespace graphlens {

/// What one save of a file held.
struct Revision {
  std::uint64_t number = 0;
  FileStamp stamp;
  std::shared_ptr<const ByteSource> source;
  /// Empty if neither content nor extension tells.
  std::string_view format;
  /// Null if the file is unreadable; `error` then says why.
  ModelPtr model;
  ReadError error;
  std::size_t parsed_nodes = 0;
};

using RevisionPtr = std::shared_ptr<const Revision>;

/// The file as it is now, not yet numbered. Throws `Cancelled`, `FileChanged` and `IoError`.
Revision read_revision(const std::string& path, const Model* previous, const Task& task);

/// What the file would hold if it had these bytes. The result has neither number nor stamp.
Revision read_source(const std::string& path, std::shared_ptr<const ByteSource> source, const Model* previous,
                     const Task& task);

/// Whether both are readings of one save: nothing but permissions, links or the file's name has changed.
bool are_one_save(const Revision& a, const Revision& b);

/// Whether the model's external files are still as they were when it was read.
bool has_current_external_files(const Model& model);

}  // namespace graphlens
