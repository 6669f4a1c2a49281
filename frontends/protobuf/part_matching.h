#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace graphlens::proto {

/// For each text of `after`, the position of the one in `before` that it stems from: an equal one, or else
/// the most similar, or else the one that it took the place of. None is given twice. It takes about linear
/// time.
std::vector<std::optional<std::size_t>> match_parts(std::span<const std::string_view> before,
                                                    std::span<const std::string_view> after);

}  // namespace graphlens::proto
