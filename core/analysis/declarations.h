#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/inference.h"

namespace graphlens {

/// The facts of the main graph's inputs, with the options' shapes in place of the stated ones; says in `use`
/// what that leaves of the other statements. Throws `OptionError`.
std::vector<FactPtr> main_input_facts(const Index& index, const AnalysisOptions& options,
                                      DeclarationUse& use);

/// An output's fact, given its stated type. Where the two disagree, neither is trusted, and a finding says
/// so.
FactPtr reconcile(const FactPtr& computed, const Node& node, const Declaration& declaration,
                  DeclarationUse use, std::uint32_t slot, std::vector<Finding>& findings);

}  // namespace graphlens
