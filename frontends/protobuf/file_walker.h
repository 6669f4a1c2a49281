#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/byte_source.h"
#include "frontends/protobuf/wire.h"

namespace graphlens::proto {

/// The file ends inside a field.
struct CutOff : std::exception {
  explicit CutOff(std::uint64_t size) : promised_size(size) {}
  /// The least that the whole file has.
  std::uint64_t promised_size;
};

/// A field in the file whose content has not been read.
struct FileField : FieldHead {
  ByteRange content;
  ByteRange whole;
};

/// Data up to this size stays in memory: shapes depend on small tensors.
constexpr std::uint64_t largest_inline_payload = 1024;

/// A format numbers the messages that can hold a tensor from 1.
using MessageKind = std::uint8_t;
constexpr MessageKind holds_no_tensor = 0;

struct Nesting {
  MessageKind parent;
  std::uint32_t field;
  MessageKind child;
};

/// Where a format keeps its weights.
struct WeightLayout {
  std::span<const Nesting> nestings;
  MessageKind tensor;
  /// The fields of a tensor that hold numbers, raw or packed.
  std::span<const std::uint32_t> data_fields;
};

/// A message's bytes, with a marker in the place of each large payload.
struct Skeleton {
  std::string_view bytes;
  /// In the order of the markers.
  std::vector<ByteRange> payloads;
};

/// Steps through a file's fields by a small window, and over its weights without reading them.
class FileWalker {
 public:
  FileWalker(const ByteSource& source, const WeightLayout& layout);

  /// Takes the first field off `range`.
  void take_field(ByteRange& range, FileField& field);
  FileField take_field(ByteRange& range) {
    FileField field;
    take_field(range, field);
    return field;
  }
  /// Valid until the next call.
  std::string_view read(ByteRange range) {
    if (range.offset < window_.offset || range.offset + range.size > window_.offset + window_.size)
      move_window(range);
    return {buffer_.data() + (range.offset - window_.offset), range.size};
  }
  /// Takes the first field off `range` if it is a small one with just this content. `tag` must be under 128.
  bool skip_field(ByteRange& range, std::uint32_t tag, std::string_view content) {
    const std::size_t size = content.size();
    static_assert(largest_inline_payload < 1U << 14U, "a small field's size must fit in two bytes");
    const std::size_t head = size < 0x80 ? 2 : 3;
    if (size > largest_inline_payload || head + size > range.size) return false;
    const std::string_view bytes = read({range.offset, head + size});
    const auto is = [&](std::size_t at, std::size_t byte) {
      return static_cast<std::uint8_t>(bytes[at]) == byte;
    };
    const bool has_size = head == 2 ? is(1, size) : is(1, (size & 0x7fU) | 0x80U) && is(2, size >> 7U);
    if (!is(0, tag) || !has_size || bytes.substr(head) != content) return false;
    range = {range.offset + bytes.size(), range.size - bytes.size()};
    return true;
  }
  /// Valid until the next call.
  const Skeleton& read_skeleton(ByteRange range, MessageKind message);

  void verify_unchanged() { reader_->verify_unchanged(); }

 private:
  void move_window(ByteRange range);
  void append_message(std::string& bytes, ByteRange range, MessageKind message, std::size_t depth);
  void append_tensor(std::string& bytes, ByteRange range);
  bool has_one_data_field(ByteRange tensor);
  [[nodiscard]] MessageKind message_within(MessageKind parent, std::uint32_t tag) const;
  [[nodiscard]] bool holds_numbers(const FieldHead& field) const;

  WeightLayout layout_;
  std::unique_ptr<ByteReader> reader_;
  std::uint64_t file_size_;
  std::string buffer_;
  ByteRange window_;
  std::uint64_t read_ahead_ = 0;
  std::string skeleton_bytes_;
  Skeleton skeleton_;
};

}  // namespace graphlens::proto
