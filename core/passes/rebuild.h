#pragma once

#include "core/passes/edited_model.h"
#include "core/passes/origins.h"

namespace graphlens {

struct Rebuilt {
  bool is_changed = false;
  bool has_new_initializers = false;
};

/// Gives `fork` the edited graphs. Only what differs gets a new record, and the nodes that own it.
Rebuilt rebuild(const EditedModel& edited, Model& fork, Origins& origins);

}  // namespace graphlens
