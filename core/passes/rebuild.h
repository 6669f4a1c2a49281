#pragma once

#include "core/passes/layout.h"
#include "core/passes/origins.h"

namespace graphlens {

struct Rebuilt {
  bool is_changed = false;
  bool has_new_initializers = false;
};

/// Gives `fork` the graphs of the layout. Only what differs gets a new record, and the nodes that own it.
Rebuilt rebuild(const Layout& layout, Model& fork, Origins& origins);

}  // namespace graphlens
