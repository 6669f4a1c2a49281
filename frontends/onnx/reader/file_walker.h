#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/byte_source.h"
#include "frontends/onnx/reader/wire.h"

namespace graphlens::onnx {

/// The file ends inside a field.
struct CutOff : std::exception {
  explicit CutOff(std::uint64_t size) : promised_size(size) {}
  /// The least that the whole file has.
  std::uint64_t promised_size;
};

/// The model is past one of core/support/limits.h. The message is a whole sentence.
class PastLimit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void require_nesting_within_limit(std::size_t depth);

/// A field in the file whose content has not been read.
struct FileField : FieldHead {
  ByteRange content;
  ByteRange whole;
};

/// The messages that can hold a tensor, and `other`.
enum class Message : std::uint8_t { other, graph, function, node, attribute, tensor, sparse_tensor };

/// A message's bytes, with a marker in the place of each large payload.
struct Skeleton {
  std::string_view bytes;
  /// In the order of the markers.
  std::vector<ByteRange> payloads;
};

/// Steps through a file's fields by a small window, and over its weights without reading them.
class FileWalker {
 public:
  explicit FileWalker(const ByteSource& source);

  /// Takes the first field off `range`.
  FileField take_field(ByteRange& range);
  /// Valid until the next call.
  std::string_view read(ByteRange range);
  /// Valid until the next call.
  const Skeleton& read_skeleton(ByteRange range, Message message);

  void verify_unchanged() { reader_->verify_unchanged(); }

 private:
  void append_message(std::string& bytes, ByteRange range, Message message, std::size_t depth);
  void append_tensor(std::string& bytes, ByteRange range);
  bool has_one_data_field(ByteRange tensor);

  std::unique_ptr<ByteReader> reader_;
  std::uint64_t file_size_;
  std::string buffer_;
  ByteRange window_;
  std::uint64_t read_ahead_ = 0;
  std::string skeleton_bytes_;
  Skeleton skeleton_;
};

}  // namespace graphlens::onnx
