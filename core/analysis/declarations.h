#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/analysis/inference.h"

namespace graphlens {

struct MainInputs {
  /// Of the inputs that the graph lists.
  std::vector<FactPtr> facts;
  /// The input nodes that were given another shape than they state.
  std::map<NodeId, Dims> shapes;
};

/// The main graph's inputs, with the options' shapes in place of the stated ones; says in `use`
/// what that leaves of the other statements. Throws `OptionError`.
MainInputs main_input_facts(const Index& index, const AnalysisOptions& options, DeclarationUse& use);

/// An output's fact where its stated type is the authority: the rule only fills the gaps.
FactPtr as_stated(const FactPtr& computed, const Declaration& declaration, DeclarationUse use);

/// An output's fact, given its stated type. Where the two disagree, neither is trusted, and a finding says
/// so.
FactPtr reconcile(const FactPtr& computed, const Node& node, const Declaration& declaration,
                  DeclarationUse use, std::uint32_t slot, std::vector<Finding>& findings);

}  // namespace graphlens
