#pragma once

#include <cstdint>
#include <optional>

#include "core/diff/diff.h"
#include "core/view/picture.h"

namespace graphlens::view {

/// A graph's declared inputs, or its outputs.
const std::vector<const Declaration*>& ports_of(const Index& index, GraphId graph, BoxKind kind);

/// What stands in the new model where a graph or a port of the old one did. A diff says that of nodes only.
struct Succession {
  const Index* before = nullptr;
  const Index* after = nullptr;
  const ModelDiff* diff = nullptr;

  [[nodiscard]] GraphId of(GraphId graph) const;
  /// The port's position in `now`, which succeeds `graph`.
  [[nodiscard]] std::optional<std::uint32_t> of_port(BoxKind kind, GraphId graph, std::uint32_t position,
                                                     GraphId now) const;
};

}  // namespace graphlens::view
