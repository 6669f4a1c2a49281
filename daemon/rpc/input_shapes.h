#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "daemon/rpc/params.h"

namespace graphlens {

/// Written as {"x": [1, "n"]} or as ["x=1,n"]. Sorted by name, so that both spellings share an analysis.
std::vector<InputShape> input_shapes_in(const Params& params, std::string_view field = "inputShapes");

/// "dims": {"batch": 1, "sequence": "1..512"}, or ["batch=1,sequence=1..512"].
std::vector<AskedSize> dims_in(const Params& params);

}  // namespace graphlens
