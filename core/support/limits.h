#pragma once

#include <cstddef>

/// Input past one of these is refused with a message that names it.
namespace graphlens::limits {

/// Subgraphs within subgraphs, and types within types.
constexpr std::size_t nesting = 256;
/// Functions that call functions.
constexpr std::size_t call_depth = 100;
constexpr std::size_t nodes = 5'000'000;

}  // namespace graphlens::limits
