#pragma once

#include <string>
#include <string_view>

namespace graphlens {

/// "0.1.0"
std::string_view version();

/// The hash that the linker wrote into an executable, in hexadecimal: copies share it, and any rebuild that
/// changes the code changes it. Empty if the file is missing or has none.
std::string build_id_of(const std::string& executable);

}  // namespace graphlens
