#include "tests/unit/support/paths.h"

namespace graphlens {

std::filesystem::path source_folder() { return GRAPHLENS_SOURCE_DIR; }

std::filesystem::path shared_folder() { return source_folder().parent_path() / "shared"; }

}  // namespace graphlens
