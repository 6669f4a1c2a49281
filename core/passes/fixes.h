#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/passes/backend.h"

namespace graphlens {

struct FixRequest {
  /// Whether a fault with no safe fix gets the first that is offered.
  bool applies_unsafe = false;
  /// The diagnostics that count; one that the user ignores is not fixed.
  std::function<std::vector<Diagnostic>(const Analysis&)> review;
  Task task;
};

struct AppliedFix {
  Code code = Code::unreadable_model;
  /// Of the fault.
  std::string message;
  /// Its node's name, which may be empty.
  Name node;
  std::string title;
  bool is_safe = true;
};

struct FixOutcome {
  /// The original itself if nothing was fixed.
  AnalysisPtr result;
  std::vector<AppliedFix> applied;
  /// Why the passes of a fix did not run, if some did not.
  std::string refusal;
};

/// Applies fixes, and then those of the faults that they uncover, until none is left. A fix that adds to the
/// errors is undone, and so is an unsafe one that makes nodes dead.
FixOutcome apply_fixes(const AnalysisPtr& original, const Backend& backend, const FixRequest& request);

}  // namespace graphlens
