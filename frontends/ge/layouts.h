#pragma once

#include <cstdint>
#include <string_view>

namespace graphlens::ge {

/// Of a tensor whose axes have no particular meaning.
constexpr std::string_view any_layout = "ND";
/// With no dtype, it marks an optional port that is not set.
constexpr std::string_view reserved_layout = "FORMAT_RESERVED";

/// Of a layout that is stored as an integer, whose higher bits say how it is tiled. Empty if it is unknown.
std::string_view layout_numbered(std::int64_t number);

}  // namespace graphlens::ge
