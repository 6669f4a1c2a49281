#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/passes/origins.h"

namespace graphlens {

struct FaultChanges {
  /// Of the model after.
  std::vector<Diagnostic> introduced;
  /// Of the original.
  std::vector<Diagnostic> resolved;
};

/// Pairs the diagnostics of a rewritten model with the original's, and returns those left over. A fault that
/// has only moved, or whose node or value has been renamed, is in neither list.
FaultChanges compare_faults(std::span<const Diagnostic> before, std::span<const Diagnostic> after,
                            const Index& index_after, const Origins& origins);
/// `sources` gives the nodes of the model before that a node stands for.
FaultChanges compare_faults(std::span<const Diagnostic> before, std::span<const Diagnostic> after,
                            const std::function<std::vector<NodeId>(NodeId)>& sources);

}  // namespace graphlens
