#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

namespace graphlens {

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A file cannot be opened or read. The message names the file and the cause.
class IoError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file is no longer the revision that was first seen.
class FileChanged : public IoError {
 public:
  using IoError::IoError;
};

/// An open `ByteSource`.
class ByteReader {
 public:
  virtual ~ByteReader() = default;
  /// Fills `into`, or throws: `FileChanged` if the file has shrunk.
  virtual void read(std::uint64_t offset, std::span<char> into) = 0;
  /// Throws `FileChanged` if what was read may mix two revisions.
  virtual void verify_unchanged() = 0;
};

/// One revision of a file, or bytes in memory. It holds no descriptor until opened.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// Throws `FileChanged` if the file is not that revision any more.
  [[nodiscard]] virtual std::unique_ptr<ByteReader> open() const = 0;
  [[nodiscard]] virtual std::size_t bytes_in_memory() const { return 0; }
};

std::shared_ptr<const ByteSource> memory_source(std::string bytes);

/// As much of `range` as the source has.
std::string read_range(const ByteSource& source, ByteRange range);

}  // namespace graphlens
