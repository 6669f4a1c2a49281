#pragma once

#include "daemon/rpc/method.h"

namespace graphlens {

Json list_passes(Request& request);
Json preview_passes(Request& request);
Json apply_passes(Request& request);

}  // namespace graphlens
