#include "frontends/targets/ascend/hazards.h"

#include <array>
#include <utility>

namespace graphlens::ascend {

std::span<const CodedRule> hazard_rules() {
  static constexpr std::array all{hazard::unmapped_op,
                                  hazard::missing_function,
                                  hazard::recursive_function,
                                  hazard::nested_functions,
                                  hazard::squeeze_descriptor,
                                  hazard::squeeze_axis,
                                  hazard::squeeze_both_axes,
                                  hazard::scope_not_fused,
                                  hazard::scope_misfit,
                                  hazard::scope_stray_node,
                                  hazard::scope_numbered_name,
                                  hazard::scope_parameter,
                                  hazard::layer_norm_vetoed,
                                  hazard::layer_norm_rank,
                                  hazard::layer_norm_parameters,
                                  hazard::layer_norm_epsilon,
                                  hazard::layer_norm_variance,
                                  hazard::switch_shared_wait,
                                  hazard::switch_opposite_branch,
                                  hazard::switch_dropped_edge};
  return all;
}

void report_hazard(Rewriter& rewriter, NodeId node, const CodedRule& rule, std::string message,
                   Severity severity) {
  Diagnostic found{.code = Code::converter_hazard,
                   .severity = severity,
                   .at = at_node(rewriter.index(), node),
                   .message = std::move(message),
                   .help = std::string(rule.cure)};
  found.rule = rule.name;
  rewriter.report(std::move(found));
}

}  // namespace graphlens::ascend
