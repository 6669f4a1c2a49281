#pragma once

#include <vector>

#include "core/analysis/analysis.h"

/// The checks that every format shares. Each is one file, and one line in checks.cpp.
namespace graphlens {

/// Those that read only the analysis's model and index, and so can run beside inference.
std::vector<Diagnostic> check_structure(const Analysis& analysis);

/// Takes out what may stem only from the parts of a text that could not be parsed.
void drop_effects_of_syntax_errors(const Index& index, std::vector<Diagnostic>& found);

void check_syntax(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_tensors(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_unresolved_names(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_redefinitions(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_node_names(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_input_order(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_order(const Analysis& analysis, std::vector<Diagnostic>& found);
/// Comes last: it reads `found`, so as not to call waste what a fault has cut off.
void check_liveness(const Analysis& analysis, std::vector<Diagnostic>& found);

/// Not one of structure: it needs the ops' schemas, and all the faults in `found`.
void check_constant_nodes(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens
