#pragma once

#include <string_view>

namespace graphlens {

/// "0.1.0"
std::string_view version();

}  // namespace graphlens
