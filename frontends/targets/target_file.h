#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/policy/target.h"

namespace graphlens {

/// Throws `ConfigError`.
Target parse_target(std::string_view text, const std::string& file);

/// Parsed when first asked for. Null if there is none of that name.
std::shared_ptr<const Target> builtin_target(std::string_view name);
std::vector<std::string_view> builtin_target_names();

}  // namespace graphlens
