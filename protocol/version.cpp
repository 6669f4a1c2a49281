#include "protocol/version.h"

namespace graphlens {

std::string_view version() { return GRAPHLENS_VERSION; }

}  // namespace graphlens
