#pragma once

#include <vector>

#include "core/analysis/analysis.h"

/// The checks that only GE has, beyond those of each node's rule.
namespace graphlens::ge {

void check_attributes(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_dimensions(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_edges(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_graph_names(const Analysis& analysis, std::vector<Diagnostic>& found);

/// Drops or downgrades the diagnostics that are normal in a graph that the compiler has changed.
void allow_compiler_changes(const Analysis& analysis, std::vector<Diagnostic>& found);
/// Runs after that, since it applies to compiled graphs too.
void check_descriptor_counts(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens::ge
