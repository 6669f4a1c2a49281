#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/io/frontend.h"

namespace graphlens {

/// Says what a file is, and what to do about it, if it is recognisably no model that we read. `head` is its
/// first `Frontend::head_size` bytes. Any text counts as foreign, so ask only once no frontend has recognised
/// the file.
std::optional<ReadError> describe_foreign(std::string_view head, std::uint64_t size);

}  // namespace graphlens
