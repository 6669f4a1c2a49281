#pragma once

#include <string>

#include "daemon/rpc/method.h"

namespace graphlens {

/// `model/diff` of a folder of numbered dumps: what each stage changed, and which faults it brought in.
Json history_json(Request& request, const std::string& folder);

}  // namespace graphlens
