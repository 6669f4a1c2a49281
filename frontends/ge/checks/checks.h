#pragma once

#include <vector>

#include "core/analysis/analysis.h"

/// The checks that only GE has, beyond those of each node's rule.
namespace graphlens::ge {

void check_attributes(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_dimensions(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_edges(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_graph_names(const Analysis& analysis, std::vector<Diagnostic>& found);

/// Takes back what is no fault in a graph that the compiler has worked on.
void allow_compiler_changes(const Analysis& analysis, std::vector<Diagnostic>& found);
/// Comes after that, as no compiler is excused from it.
void check_descriptor_counts(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens::ge
