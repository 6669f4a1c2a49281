#pragma once

#include <functional>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/policy/objections.h"

namespace graphlens {

/// What the target refuses or gets wrong; it must describe the model's format. Nodes of one op that are
/// refused for one reason share one diagnostic, so those that the user ignores are left out here.
std::vector<Diagnostic> target_diagnostics(const Analysis& analysis, const Target& target,
                                           const std::function<bool(const Objection&)>& is_dropped,
                                           const Task& task);

/// For a target that describes another format.
Diagnostic not_checked(const Analysis& analysis, const Target& target);

/// Only by the table of ops and the file's rules. The target must describe the model's format.
std::vector<Diagnostic> unsupported_ops(const Analysis& analysis, const Target& target, const Task& task);

}  // namespace graphlens
