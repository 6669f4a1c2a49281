#include <algorithm>

#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/load_inference.h"

namespace graphlens::onnx {

void excuse_dead_branches(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const FactTables& tables = analysis.tables();
  const auto never_runs = [&](GraphId graph) {
    while (index[graph].parent && tables.modes[graph] != SubgraphRunner::Mode::untaken)
      graph = index[graph].parent;
    return static_cast<bool>(index[graph].parent);
  };
  for (Diagnostic& diagnostic : found) {
    const NodeId node = diagnostic.at.node;
    if (diagnostic.code != Code::shape_mismatch || diagnostic.severity != Severity::error || !node ||
        !never_runs(index.graph_of(node)))
      continue;
    const auto findings = tables.findings.find(node);
    if (findings == tables.findings.end() || std::ranges::none_of(findings->second, &Finding::stops_run) ||
        fails_at_load(index, tables, node))
      continue;
    diagnostic.severity = Severity::warning;
    diagnostic.help =
        "A constant condition rules this branch out, but a runtime may check it as it loads the model.";
  }
}

}  // namespace graphlens::onnx
