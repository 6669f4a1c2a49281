#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/ir/model.h"
#include "core/support/task.h"

namespace graphlens {

struct WriteRequest {
  /// Absolute. Its extension picks among the format's encodings.
  std::string path;
  /// Whether files that exist may be replaced.
  bool force = false;
  /// Whether weights that have to be copied may be laid out anew, to leave out those that nothing names.
  bool may_repack = false;
  Task task;
};

struct WrittenFile {
  std::string path;
  std::uint64_t size = 0;
};

/// Nothing was written, and nothing replaced. The message names the file and the cause.
class WriteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Saves the models of one format. It is stateless, so any thread may use it.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Returns the model's file, then any files of weights beside it. Throws `WriteError`, `IoError` and
  /// `Cancelled`.
  [[nodiscard]] virtual std::vector<WrittenFile> write(const Model& model,
                                                       const WriteRequest& request) const = 0;
};

}  // namespace graphlens
