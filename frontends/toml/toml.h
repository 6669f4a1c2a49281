#pragma once

#include <string>
#include <string_view>

#include "core/config/entry.h"

namespace graphlens {

/// The document's top table. `file` is for messages. Throws `ConfigError`.
Entry parse_toml(std::string_view text, const std::string& file);

}  // namespace graphlens
