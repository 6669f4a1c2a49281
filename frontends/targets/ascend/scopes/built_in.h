#pragma once

#include <string>
#include <vector>

#include "frontends/targets/ascend/scopes/fusion.h"

/// What the built-in patterns need beyond their data: GE goes by names and counts, and these look at the
/// meaning.
namespace graphlens::ascend {

/// Fills `ge_skips`.
void note_skips(const ScopeTree& tree, Fusion& fusion);
/// For a delimited fusion. Throws `Misfit` unless it computes what its op does; adds parameters and hazards.
void verify_built_in(Rewriter& rewriter, Fusion& fusion);

struct Veto {
  NodeId node;
  /// Why GE gives up, as a clause.
  std::string reason;
};

/// What makes GE fuse no LayerNorm in the whole graph: the first case of each kind.
std::vector<Veto> layer_norm_vetoes(const Index& index, GraphId graph, const ScopeTree& tree,
                                    const ScopePattern& pattern);

}  // namespace graphlens::ascend
