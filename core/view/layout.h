#pragma once

#include <vector>

#include "core/view/picture.h"

namespace graphlens::view {

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

/// An edge runs through it vertically.
struct Waypoint {
  double x = 0;
  double y = 0;
  bool is_upward = false;
};

struct BoxSize {
  /// For an open box, the least that its heading needs.
  double width = 0;
  double height = 0;
  /// The room under it for the shapes of what it yields.
  double stem_width = 0;
  double stem_height = 0;
};

struct Layout {
  double width = 0;
  double height = 0;
  IdVector<BoxId, Rect> boxes;
  /// Parallel to the picture's.
  std::vector<std::vector<Waypoint>> edges;
};

/// Lays out the content of each open box by itself. Edges go in at its top, and out at its bottom.
Layout lay_out(const Picture& picture, const IdVector<BoxId, BoxSize>& sizes);

}  // namespace graphlens::view
