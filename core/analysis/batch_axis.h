#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/analysis/analysis.h"

namespace graphlens {

/// "batch_size", "N" and the like.
bool names_batch(std::string_view size);
/// A file does not say which size is the batch. It is taken to be one that is named so, or else an input's
/// first axis, unless that is named as a sequence is.
bool is_batch(std::string_view size, std::size_t axis);

/// The one value at which a size that is declared free runs, or keeps the rows apart. `symbol` is a position
/// in `Sizes::symbols`.
std::optional<std::int64_t> traced_size(const Analysis& analysis, std::size_t symbol);

}  // namespace graphlens
