#pragma once

#include <string>
#include <string_view>

// Names in a model are bytes, not text. What cannot be sent or shown is spelt "\xNN", byte by byte.
namespace graphlens {

std::string escape_invalid_utf8(std::string_view bytes);

/// Also escapes what would drive a terminal: control characters, and those that reorder text.
std::string escape_unprintable(std::string_view bytes);

/// Turns each "\xNN" back into its byte.
std::string unescape_bytes(std::string_view text);

}  // namespace graphlens
