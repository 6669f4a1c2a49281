#pragma once

#include <string>
#include <string_view>

namespace graphlens {

/// From now on, messages go to this file, which rotates.
void open_log(const std::string& path);

void log_info(std::string_view message);
void log_error(std::string_view message);

}  // namespace graphlens
