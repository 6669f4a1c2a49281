#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "frontends/protobuf/wire.h"

/// Picks fields out of a message in memory. Of a field that is given twice the last counts, and an absent
/// one is zero or empty.
namespace graphlens::proto {

inline std::string_view bytes_in(std::string_view message, std::uint32_t number) {
  std::string_view content;
  for (const Field& field : Fields(message)) {
    if (field.tag == bytes_tag(number)) content = field.content;
  }
  return content;
}

inline std::int64_t integer_in(std::string_view message, std::uint32_t number) {
  std::int64_t value = 0;
  for (const Field& field : Fields(message)) {
    if (field.tag == varint_tag(number)) value = field.integer();
  }
  return value;
}

inline std::vector<std::string_view> all_in(std::string_view message, std::uint32_t number) {
  std::vector<std::string_view> contents;
  for (const Field& field : Fields(message)) {
    if (field.tag == bytes_tag(number)) contents.push_back(field.content);
  }
  return contents;
}

/// The key and the value of an entry of a map from strings.
inline std::pair<std::string_view, std::string_view> parse_entry(std::string_view entry) {
  std::pair<std::string_view, std::string_view> parts;
  for (const Field& field : Fields(entry)) {
    if (field.tag == bytes_tag(1)) parts.first = field.content;
    if (field.tag == bytes_tag(2)) parts.second = field.content;
  }
  return parts;
}

/// For bytes that may be no message, or only the start of one. Nothing where no field begins; one that runs
/// past the end has less `content` than its `size` says.
std::optional<Field> try_take_field(std::string_view& bytes);

}  // namespace graphlens::proto
