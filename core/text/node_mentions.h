#pragma once

#include <vector>

#include "core/text/model_text.h"

// For formats in which edges name nodes, and values have no names of their own.
namespace graphlens {

/// The node that a control input names, if the mention is one.
NodeId awaited_at(const Index& index, const Mention& mention);

/// The node whose name stands there: as its own, in an input or in a control input.
NodeId node_named_by(const Index& index, const Mention& mention);

/// The control inputs that name the node.
std::vector<Anchor> waits_for(const Index& index, NodeId node);

}  // namespace graphlens
