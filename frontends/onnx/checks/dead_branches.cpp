#include <algorithm>
#include <array>

#include "core/analysis/inference.h"
#include "core/diagnostics/quirks.h"
#include "frontends/onnx/checks/checks.h"

namespace graphlens::onnx {
namespace {

bool never_runs(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  for (GraphId graph = index.graph_of(node); index[graph].parent; graph = index[graph].parent) {
    if (analysis.tables().modes[graph] == SubgraphRunner::Mode::untaken) return true;
  }
  return false;
}

bool has_own_shape_fault(const Analysis& analysis, NodeId node) {
  const auto findings = analysis.tables().findings.find(node);
  return findings != analysis.tables().findings.end() &&
         std::ranges::any_of(findings->second, &Finding::stops_run);
}

/// A runtime runs ONNX's own inference on every branch as it loads a model, which leaves these sizes to the
/// kernel. libonnx cannot be asked, since its functions may crash on a faulty node.
bool is_left_to_kernel(const Analysis& analysis, NodeId node) {
  constexpr auto unchecked_ops =
      std::to_array<std::string_view>({"Clip", "CumSum", "GatherElements", "InstanceNormalization",
                                       "LayerNormalization", "PRelu", "ScatterElements", "ScatterND"});
  const Node& record = analysis.index()[node];
  const auto inputs = analysis.index().inputs(node);
  if (!record.domain.empty()) return false;
  if (std::ranges::contains(unchecked_ops, record.op.text())) return true;
  const auto rank_of = [&](std::size_t slot) {
    return slot < inputs.size() ? analysis.type(inputs[slot]).shape.value_or(Dims()).size() : 0;
  };
  if (record.op == "Conv") return rank_of(0) > 2 && rank_of(0) == rank_of(1);
  if (record.op == "DepthToSpace" || record.op == "SpaceToDepth") return rank_of(0) == 4;
  if (record.op == "Gather") return rank_of(0) > 0;
  if (record.op != "Reshape" || inputs.size() != 2) return false;
  // The elements are counted only to work out a -1.
  const auto& target = analysis.fact(inputs[1]).elements;
  return target && std::ranges::all_of(*target, [](const Dim& size) { return provably_less(0, size); });
}

}  // namespace

void excuse_dead_branches(const Analysis& analysis, std::vector<Diagnostic>& found) {
  for (Diagnostic& diagnostic : found) {
    const NodeId node = diagnostic.at.node;
    const bool is_about_shapes =
        diagnostic.code == Code::shape_mismatch || diagnostic.code == Code::invalid_shape;
    if (!is_about_shapes || diagnostic.severity != Severity::error || !node || !never_runs(analysis, node) ||
        !has_own_shape_fault(analysis, node) || !is_left_to_kernel(analysis, node))
      continue;
    diagnostic.severity = Severity::warning;
    diagnostic.quirk = quirks::dead_branch;
    diagnostic.help =
        "A constant condition rules this branch out, so a runtime that skips it can run the model.";
  }
}

}  // namespace graphlens::onnx
