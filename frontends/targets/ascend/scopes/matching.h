#pragma once

#include <span>
#include <vector>

#include "frontends/targets/ascend/scopes/fusion.h"

namespace graphlens::ascend {

/// The fusions of one graph, of which no two share a node. What is left alone is reported, with the reason.
/// If `is_strict`, that includes what GE itself would skip.
std::vector<Fusion> find_fusions(Rewriter& rewriter, GraphId graph, std::span<const ScopePattern> patterns,
                                 bool is_strict);

void report_skips_of_ge(Rewriter& rewriter, const Fusion& fusion);
/// Says why the scopes are left alone and, where GE would go ahead, that it would.
void report_misfit(Rewriter& rewriter, const Fusion& fusion, const Misfit& misfit);

}  // namespace graphlens::ascend
