#pragma once

#include <filesystem>

namespace graphlens {

/// The top of the clone.
std::filesystem::path source_folder();
/// The real models beside the clone. A test that needs them skips where the folder does not exist.
std::filesystem::path shared_folder();

}  // namespace graphlens
