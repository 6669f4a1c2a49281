#pragma once

#include <functional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/policy/target.h"

namespace graphlens {

/// Softens, in `diagnostics`, what the target puts up with, and adds what it refuses. Nodes that are refused
/// for one reason share one diagnostic, so those that the user ignores are left out here, by `is_ignored`.
void apply_target(const Analysis& analysis, const Target& target,
                  const std::function<bool(NodeId)>& is_ignored, std::vector<Diagnostic>& diagnostics,
                  const Task& task);

/// Only the ops that the target refuses. It must describe the model's format.
std::vector<Diagnostic> unsupported_ops(const Analysis& analysis, const Target& target, const Task& task);

}  // namespace graphlens
