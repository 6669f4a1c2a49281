#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/ir/byte_source.h"
#include "core/support/task.h"
#include "frontends/protobuf/wire.h"

namespace graphlens::proto {

/// A message in protobuf's wire format. It knows its size without holding its large payloads.
class WireMessage {
 public:
  /// Own bytes, bytes that outlive the message, or a range of the model's file.
  using Piece = std::variant<std::string, std::string_view, ByteRange>;

  void add_integer(std::uint32_t number, std::int64_t value);
  void add_real(std::uint32_t number, float value);
  /// Large content is not copied.
  void add_bytes(std::uint32_t number, std::string_view content);
  /// As `add_bytes`, for content that does not outlive the message.
  void add_copy(std::uint32_t number, std::string_view content);
  void add_range(std::uint32_t number, ByteRange content);
  void add_message(std::uint32_t number, WireMessage content);
  /// Whole fields, as they are.
  void append(std::string_view fields);
  void append(ByteRange fields);
  void append(WireMessage fields);
  /// Copies the bytes that it only referred to, so that it may outlive them.
  void own_pieces();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }

 private:
  void add_varint(std::uint64_t value);
  std::string& tail();

  std::vector<Piece> pieces_;
  std::uint64_t size_ = 0;
};

/// A message that was read, with some fields replaced. The others are carried over, known or not.
class Patch {
 public:
  explicit Patch(std::string_view encoded);

  /// Whether there was a field of that number.
  [[nodiscard]] bool has(std::uint32_t number) const;
  /// The contents of the old fields of that number that hold bytes.
  [[nodiscard]] std::vector<std::string_view> old_contents(std::uint32_t number) const;
  /// The last old field of that tag, which is the one that counts; or null.
  [[nodiscard]] const Field* old(std::uint32_t tag) const;
  /// Its content, or nothing.
  [[nodiscard]] std::string_view old_text(std::uint32_t number) const;

  /// Drops the old fields of that number. What is added to the result, before the next call, takes their
  /// place.
  WireMessage& replace(std::uint32_t number);
  // These leave a field that already means the value as it is, so an absent one stays absent.
  void set_text(std::uint32_t number, std::string_view value);
  void set_integer(std::uint32_t number, std::int64_t value);

  /// In the order of field numbers, as protobuf writes.
  WireMessage finish();

 private:
  struct Replacement {
    std::uint32_t number;
    WireMessage fields;
  };

  std::vector<Field> old_;
  std::vector<Replacement> replacements_;
};

using Sink = std::function<void(std::string_view)>;

/// Hands over a range of a file in pieces of bounded size.
void copy_range(ByteReader& reader, ByteRange range, const Task& task, const Sink& sink);

/// Hands over the message piece by piece, and reports progress. `stream_range` gives a range's bytes.
void stream_pieces(const WireMessage& message, const Task& task, const Sink& sink,
                   const std::function<void(ByteRange, const Sink&)>& stream_range);
/// `source` is the file that the message's ranges lie in; it may be null if there are none.
void stream_message(const WireMessage& message, const ByteSource* source, const Task& task, const Sink& sink);
std::string flatten(const WireMessage& message, const ByteSource* source, const Task& task = {});

}  // namespace graphlens::proto
