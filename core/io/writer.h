#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/ir/model.h"
#include "core/support/task.h"

namespace graphlens {

/// Where a written model keeps its large tensors.
enum class WeightStorage : std::uint8_t { as_read, external, embedded };

/// The models that a write must not change.
class KnownModels {
 public:
  virtual ~KnownModels() = default;
  /// Those that lie in the folder, and any others that are known.
  [[nodiscard]] virtual std::vector<std::string> near(const std::string& folder) const = 0;
  /// The paths that a model reads its weights from, whether or not they exist. Nothing if it is no model.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> weights_of(const std::string& path) const = 0;
};

struct WriteRequest {
  /// Absolute. Its extension picks among the format's encodings.
  std::string path;
  /// Whether files that exist may be replaced.
  bool force = false;
  WeightStorage weights = WeightStorage::as_read;
  /// Of whoever asked. Nothing for that of this process.
  std::optional<unsigned> umask;
  /// The file that the model was read from, as it was then. May be null.
  std::shared_ptr<const ByteSource> original;
  /// May be null.
  std::shared_ptr<const KnownModels> known_models;
  Task task;
};

struct WrittenFile {
  std::string path;
  std::uint64_t size = 0;
};

struct WriteResult {
  /// The model's file, then those beside it.
  std::vector<WrittenFile> files;
  /// What belonged to the model that was replaced, and has no successor.
  std::vector<std::string> removed;
  /// What else the user should know.
  std::vector<std::string> notes;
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

  /// Throws `WriteError`, `IoError` and `Cancelled`.
  [[nodiscard]] virtual WriteResult write(const Model& model, const WriteRequest& request) const = 0;
};

}  // namespace graphlens
