#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/view/folding.h"
#include "core/view/ordering.h"
#include "core/view/picture.h"

namespace graphlens::view {

/// What was shown of an earlier save.
struct Place {
  std::vector<Landmark> landmarks;
  /// Of a neighbourhood: its centre, or the nearest vertex that is left.
  VertexId centre;
};

/// What a picture is to show.
struct PictureOptions {
  /// The main graph or a function's body. `around` and `reveal` override it.
  GraphId graph = main_graph;
  /// The ids of the open boxes, by priority. By default, the groups with diagnostics or changes are opened,
  /// then the largest.
  std::optional<std::vector<std::string>> open;
  /// Takes the place of `open`, and is what `open_deeply` refers to.
  std::optional<Place> earlier;
  /// The most boxes that opening them may give.
  std::size_t budget = 0;
  /// The id of a box to open with all that it holds; the empty id is the whole picture.
  std::optional<std::string> open_deeply;
  VertexId reveal;
  /// Shows only what lies within `radius` edges of it.
  VertexId around;
  std::size_t radius = 0;
  /// No group is opened past this many boxes, but for `reveal`.
  std::size_t limit = 0;
  /// Then opens all that the limit allows: first the way to each fault or change and to its neighbours.
  bool fills_limit = false;
};

/// Empty unless the options ask for one.
Neighbourhood neighbourhood_for(const Dependencies& dependencies, const PictureOptions& options);

/// Takes time in proportion to the model, and gives a picture whose size does not depend on it.
Picture compose(const Flow& flow, const PictureOptions& options);

}  // namespace graphlens::view
