#include <algorithm>

#include "core/analysis/inference.h"
#include "core/diagnostics/quirks.h"
#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/plugin.h"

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

/// A runtime runs ONNX's own inference on every branch as it loads a model.
bool may_fail_at_load(const Analysis& analysis, NodeId node) {
  const Node& record = analysis.index()[node];
  const OpSchema* schema = analysis.schema(node);
  if (schema == nullptr || !record.domain.empty() || record.has_subgraphs) return true;
  std::vector<FactPtr> inputs;
  for (const ValueId value : analysis.index().inputs(node))
    inputs.push_back(record.inputs[inputs.size()].empty() ? nullptr : analysis.shared_fact(value));
  OpContext op(record, *schema, record.attributes, inputs, no_subgraphs(), {});
  try {
    plugin().infer_with_libonnx(op);
  } catch (const RuleFailure&) {
    return true;
  }
  // It gives no type if it has no verdict.
  return op.output_count() == 0 || op.output(0).type.kind == TypeKind::unknown;
}

}  // namespace

void excuse_dead_branches(const Analysis& analysis, std::vector<Diagnostic>& found) {
  for (Diagnostic& diagnostic : found) {
    const NodeId node = diagnostic.at.node;
    const bool is_about_shapes =
        diagnostic.code == Code::shape_mismatch || diagnostic.code == Code::invalid_shape;
    if (!is_about_shapes || diagnostic.severity != Severity::error || !node || !never_runs(analysis, node) ||
        !has_own_shape_fault(analysis, node) || may_fail_at_load(analysis, node))
      continue;
    diagnostic.severity = Severity::warning;
    diagnostic.quirk = quirks::dead_branch;
    diagnostic.help =
        "A constant condition rules this branch out, so a runtime that skips it can run the model.";
  }
}

}  // namespace graphlens::onnx
