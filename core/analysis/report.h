#pragma once

#include <vector>

#include "core/analysis/inference.h"

namespace graphlens {

/// Turns findings into diagnostics: placed, traced to their causes, and with their fixes.
void report_findings(const Analysis& analysis, const Inference& inference, std::vector<Diagnostic>& found);

/// Ops that mean nothing where they stand, and calls that never end.
void report_op_problems(const Index& index, const OpTable& ops, std::vector<Diagnostic>& found);

}  // namespace graphlens
