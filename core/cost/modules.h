#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/cost/dataflow.h"

namespace graphlens {

/// The graph view's scopes, cut at one level.
struct Modules {
  /// "encoder.layer.0". The first is empty, and has the nodes that lie in no module.
  std::vector<std::string> names;
  /// Positions in `names`.
  IdVector<NodeId, std::size_t> of;
};

/// Without a depth, the cut lies at the numbered blocks that the model repeats.
Modules find_modules(const Analysis& analysis, const CallSites& calls, std::optional<std::size_t> depth);

}  // namespace graphlens
