#pragma once

#include "core/analysis/analysis.h"

namespace graphlens {

/// Of one run of a node, as its op's rule counts them. Unknown for an op that does some, and has no count.
Dim multiply_adds_by_rule(const Analysis& analysis, NodeId node);

}  // namespace graphlens
