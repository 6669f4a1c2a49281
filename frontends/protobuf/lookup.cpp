#include "frontends/protobuf/lookup.h"

#include <algorithm>

namespace graphlens::proto {
namespace {

/// Asking first is far cheaper than the exception that `take_varint` would throw.
std::optional<std::uint64_t> try_take_varint(std::string_view& bytes) {
  const auto is_last = [](char byte) { return static_cast<std::uint8_t>(byte) < 0x80; };
  if (std::ranges::none_of(bytes.substr(0, 10), is_last)) return std::nullopt;
  return take_varint(bytes);
}

}  // namespace

std::optional<Field> try_take_field(std::string_view& bytes) {
  std::string_view rest = bytes;
  const std::uint64_t tag = try_take_varint(rest).value_or(0);
  if (tag < 8 || tag > UINT32_MAX) return std::nullopt;
  const auto type = static_cast<WireType>(tag & 7U);
  const bool has_number = type == WireType::varint || type == WireType::bytes;
  if (has_number ? !try_take_varint(rest) : type != WireType::fixed32 && type != WireType::fixed64)
    return std::nullopt;

  const std::string_view start = bytes;
  Field field{take_head(bytes)};
  field.content = bytes.substr(0, field.size);
  bytes.remove_prefix(field.content.size());
  field.whole = {start.begin(), bytes.begin()};
  return field;
}

}  // namespace graphlens::proto
