#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>

/// Protobuf's wire format, over bytes in memory.
namespace graphlens::proto {

/// The bytes cannot be decoded. The message is the end of a sentence.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The model is past one of core/support/limits.h. The message is a whole sentence.
class PastLimit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void require_nesting_within_limit(std::size_t depth);

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, bytes = 2, fixed32 = 5 };

constexpr std::uint32_t tag_of(std::uint32_t number, WireType type) {
  return (number << 3U) | static_cast<std::uint32_t>(type);
}
constexpr std::uint32_t bytes_tag(std::uint32_t number) { return tag_of(number, WireType::bytes); }
constexpr std::uint32_t varint_tag(std::uint32_t number) { return tag_of(number, WireType::varint); }

/// In a tensor's `encoded`, stands where a large data field was; its value is that field's number.
constexpr std::uint32_t payload_marker_field = (1U << 29U) - 1;

/// A field up to its content.
struct FieldHead {
  /// The most bytes that one takes.
  static constexpr std::size_t longest = 20;

  /// Switching on the whole tag treats a known number with the wrong wire type as unknown, as protobuf does.
  std::uint32_t tag = 0;
  /// Of a varint field.
  std::uint64_t value = 0;
  /// Of the content that follows; 0 for a varint field.
  std::uint64_t size = 0;

  [[nodiscard]] std::uint32_t number() const { return tag >> 3U; }
  [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(value); }
};

struct Field : FieldHead {
  std::string_view content;
  /// With its head.
  std::string_view whole;
};

[[noreturn]] void throw_malformed(const char* cause);

inline std::uint64_t take_long_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size() && i < 10; ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    value |= std::uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return value;
    }
  }
  throw_malformed("a number has no end");
}

/// Nearly all take one byte. That case is kept apart, so that it is small enough to be inlined.
[[gnu::always_inline]] inline std::uint64_t take_varint(std::string_view& bytes) {
  if (bytes.empty() || static_cast<std::uint8_t>(bytes.front()) >= 0x80) [[unlikely]] {
    std::string_view rest = bytes;
    const std::uint64_t value = take_long_varint(rest);
    bytes = rest;
    return value;
  }
  const auto value = static_cast<std::uint8_t>(bytes.front());
  bytes.remove_prefix(1);
  return value;
}

// These fill in their results. Copying a struct that was just stored in parts would stall the processor.

[[gnu::always_inline]] inline void take_head(std::string_view& bytes, FieldHead& head) {
  const std::uint64_t tag = take_varint(bytes);
  if (tag < 8 || tag > UINT32_MAX) throw_malformed("a field has an impossible number");
  head.tag = static_cast<std::uint32_t>(tag);
  head.value = head.size = 0;
  switch (static_cast<WireType>(tag & 7U)) {
    case WireType::varint: head.value = take_varint(bytes); break;
    case WireType::bytes: head.size = take_varint(bytes); break;
    case WireType::fixed64: head.size = 8; break;
    case WireType::fixed32: head.size = 4; break;
    default: throw_malformed("a field has an impossible wire type");
  }
}

[[gnu::always_inline]] inline void take_field(std::string_view& bytes, Field& field) {
  std::string_view rest = bytes;
  take_head(rest, field);
  if (field.size > rest.size()) throw_malformed("a field is longer than the message that holds it");
  field.content = rest.substr(0, field.size);
  rest.remove_prefix(field.size);
  field.whole = {bytes.begin(), rest.begin()};
  bytes = rest;
}

inline FieldHead take_head(std::string_view& bytes) {
  FieldHead head;
  take_head(bytes, head);
  return head;
}

inline Field take_field(std::string_view& bytes) {
  Field field;
  take_field(bytes, field);
  return field;
}

/// The fields of a message, for a range-based `for`. Each is decoded when the loop reaches it.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  [[nodiscard, gnu::always_inline]] Fields begin() const {
    Fields first(rest_);
    ++first;
    return first;
  }
  static std::default_sentinel_t end() { return {}; }
  const Field& operator*() const { return field_; }
  [[gnu::always_inline]] void operator++() {
    field_.tag = 0;
    if (!rest_.empty()) take_field(rest_, field_);
  }
  /// No field has the tag 0.
  bool operator==(std::default_sentinel_t /*end*/) const { return field_.tag == 0; }

 private:
  std::string_view rest_;
  Field field_;
};

/// Calls `visit` with each number of a repeated varint field, packed or not.
template <class Visit>
void for_each_varint(const Field& field, Visit visit) {
  if (field.tag == varint_tag(field.number())) visit(field.integer());
  if (field.tag != bytes_tag(field.number())) return;
  for (std::string_view rest = field.content; !rest.empty();)
    visit(static_cast<std::int64_t>(take_varint(rest)));
}

void append_varint(std::string& bytes, std::uint64_t value);

}  // namespace graphlens::proto
