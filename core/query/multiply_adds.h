#pragma once

#include <cstddef>

#include "core/analysis/analysis.h"

namespace graphlens {

/// The multiply-adds of one run of the main graph, with the functions that it calls.
struct MultiplyAdds {
  /// Of the nodes that could be counted; a lower bound unless the three counts below are 0.
  Dim total = 0;
  /// Nodes that do some, on shapes that are not known.
  std::size_t unknown_shapes = 0;
  /// Nodes of which it is not known whether they do any.
  std::size_t unknown_ops = 0;
  /// Loops and branches whose bodies may do some: how often those run is not known.
  std::size_t control_flow = 0;

  [[nodiscard]] bool is_complete() const { return unknown_shapes + unknown_ops + control_flow == 0; }
};

MultiplyAdds count_multiply_adds(const Analysis& analysis);

/// Of one run of a node, as its op's rule counts them. Unknown for an op that does some, and has no count.
Dim multiply_adds_by_rule(const Analysis& analysis, NodeId node);

}  // namespace graphlens
