#include "protocol/escape.h"

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <optional>

namespace graphlens {
namespace {

struct Character {
  char32_t code;
  std::size_t size;
};

std::optional<Character> first_character(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return Character{.code = lead, .size = 1};
  if (size == 1 || size > 4 || size > bytes.size()) return std::nullopt;

  char32_t code = lead & (0x7fU >> size);
  for (const char byte : bytes.substr(1, size - 1)) {
    const auto bits = static_cast<unsigned char>(byte);
    if (std::countl_one(bits) != 1) return std::nullopt;
    code = (code << 6U) | (bits & 0x3fU);
  }
  constexpr std::array<char32_t, 3> lowest{0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < lowest.at(size - 2) || code > 0x10ffff || is_surrogate) return std::nullopt;
  return Character{.code = code, .size = size};
}

bool is_printable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !is_control && !moves_text;
}

std::string escape_unless(std::string_view bytes, bool (*keep)(char32_t)) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    if (const auto character = first_character(bytes); character && keep(character->code)) {
      text += bytes.substr(0, character->size);
      bytes.remove_prefix(character->size);
    } else {
      const auto byte = static_cast<unsigned char>(bytes.front());
      text += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
      bytes.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace

std::string escape_invalid_utf8(std::string_view bytes) {
  return escape_unless(bytes, [](char32_t) { return true; });
}

std::string escape_unprintable(std::string_view bytes) { return escape_unless(bytes, is_printable); }

std::string unescape_bytes(std::string_view text) {
  constexpr std::size_t escape_size = 4;
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape =
        text.size() >= escape_size && text.starts_with("\\x") &&
        std::from_chars(&text[2], text.data() + escape_size, byte, 16).ptr == text.data() + escape_size;
    bytes += is_escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_escape ? escape_size : 1);
  }
  return bytes;
}

}  // namespace graphlens
