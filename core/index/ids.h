#pragma once

#include "core/support/id.h"

namespace graphlens {

// Each is dense, and means something only to the `Index` that gave it out.
using GraphId = Id<struct GraphTag>;
using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;

constexpr GraphId main_graph{0};

}  // namespace graphlens
