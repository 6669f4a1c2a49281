#pragma once

#include "daemon/rpc/request.h"
#include "protocol/json.h"

namespace graphlens {

/// The fields that `model/info` shares with `model/cost`.
Json cost_summary_json(Request& request);

Json describe_cost(Request& request);

}  // namespace graphlens
