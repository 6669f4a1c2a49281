#pragma once

#include <vector>

#include "core/passes/registry.h"
#include "daemon/rpc/method.h"

namespace graphlens {

class Params;

/// The request's `passes`. A path among their options is taken from `folder`, or else from the model's.
std::vector<PassCall> requested_passes(const Params& params, const Analysis& analysis);

Json list_passes(Request& request);
Json preview_passes(Request& request);
Json apply_passes(Request& request);

}  // namespace graphlens
