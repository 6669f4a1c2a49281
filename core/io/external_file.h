#pragma once

#include <string>
#include <string_view>

#include "core/io/file.h"

namespace graphlens {

/// Looks for the file without opening it. With links followed, it must lie under the model's folder, or under
/// the folder that the model itself is a link into: in a Hugging Face cache, both link into one folder of
/// blobs.
ExternalFile locate_external_file(const std::string& model_path, std::string_view location);

}  // namespace graphlens
