#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// A tensor of strings is stored as an offset and a length for each, then the characters.
namespace graphlens::ge {

/// Nothing if `data` is not that many strings.
std::optional<std::vector<std::string_view>> unpack_strings(std::string_view data, std::uint64_t count);
std::string pack_strings(std::span<const std::string_view> strings);

}  // namespace graphlens::ge
