#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/model.h"
#include "core/support/task.h"

namespace graphlens {

class TextSyntax;

struct ReadRequest {
  /// Absolute. External data is looked for beside it.
  std::string path;
  std::shared_ptr<const ByteSource> source;
  /// An earlier revision that this frontend read; its records are reused where the bytes are the same.
  const Model* previous = nullptr;
  Task task;
};

struct ReadResult {
  ModelPtr model;
  /// How many nodes were parsed, and not taken over from `previous`.
  std::size_t parsed_nodes = 0;
};

/// Why there is no model at all: an `unreadable-model`.
struct ReadError {
  std::string message;
  std::string help;
  /// For a syntax error.
  TextRange where;
};

/// How sure a frontend is that a file is its own.
enum class Recognition : std::uint8_t {
  no,
  maybe,
  yes,
  /// It has a mark that no other format's files have, though it starts as they do.
  certain,
};

/// One file format. It is stateless, so any thread may use it.
class Frontend {
 public:
  /// How much of a file `recognise` is given: see `read_head`.
  static constexpr std::size_t head_size = 4096;

  virtual ~Frontend() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;
  /// By content. A search of a folder takes only `yes` and better, and files with one of the format's own
  /// extensions.
  [[nodiscard]] virtual Recognition recognise(std::string_view head) const = 0;
  /// Whether only this format uses the extension, which is in lower case and has its dot.
  [[nodiscard]] virtual bool owns_extension(std::string_view extension) const = 0;
  /// Fails only on bytes that cannot be decoded. Throws `Cancelled`, `FileChanged` and `IoError`.
  [[nodiscard]] virtual std::expected<ReadResult, ReadError> read(const ReadRequest& request) const = 0;

  /// A folder that holds a file of one of these names is one model, and that file is what is read.
  [[nodiscard]] virtual std::vector<std::string_view> folder_files() const { return {}; }
  /// Null unless a file of its own that starts so is edited as text.
  [[nodiscard]] virtual const TextSyntax* syntax_for(std::string_view /*head*/) const { return nullptr; }
};

/// What a format is recognised by: a file's start, or else what follows a text's long opening comment.
std::string_view head_of(std::string_view bytes);
std::string read_head(const ByteSource& source);

}  // namespace graphlens
