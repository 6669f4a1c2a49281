#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/view/flow.h"

namespace graphlens::view {

struct Match {
  VertexId vertex;
  /// The value's name that matched, unless the vertex's own name or op did.
  std::string_view value;
};

struct Matches {
  std::size_t total = 0;
  /// Whole matches first, then those at the start of a name, then the rest; otherwise in file order.
  std::vector<Match> best;
};

/// Looks for the text in ops and in the names of nodes and values, whatever the case of its ASCII letters.
Matches search(const Flow& flow, std::string_view text, std::size_t limit);

}  // namespace graphlens::view
