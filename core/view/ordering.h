#pragma once

#include <cstddef>
#include <vector>

#include "core/support/components.h"
#include "core/view/flow.h"

namespace graphlens::view {

/// For each vertex, those of its own graph that it reads from. An owner reads what its subgraphs do.
Dependencies dependencies_of(const Flow& flow);

/// The vertices that are drawn: inputs, nodes, outputs. The nodes follow what they read and otherwise keep to
/// the file's order, but those that work on constants alone wait for their first reader.
std::vector<VertexId> drawing_order(const Flow& flow, const Dependencies& dependencies);

struct Neighbourhood {
  /// Nearest first.
  std::vector<VertexId> vertices;
  bool is_cut_short = false;
};

/// What lies within `radius` edges before or after the centre, in its own graph; at most `limit` vertices.
Neighbourhood neighbourhood_of(const Dependencies& dependencies, VertexId centre, std::size_t radius,
                               std::size_t limit);

}  // namespace graphlens::view
