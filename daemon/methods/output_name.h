#pragma once

#include <string>
#include <string_view>

namespace graphlens {

/// Throws `WriteError` for a name that stands for a stream, such as `-`.
void require_file_name(const std::string& path);

/// Throws `WriteError` if the name promises something else than a model of that format.
void require_name_fits(const std::string& path, std::string_view format);

}  // namespace graphlens
