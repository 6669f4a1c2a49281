#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/inference.h"
#include "core/index/labels.h"
#include "frontends/onnx/load_inference.h"
#include "frontends/targets/onnxruntime/loader.h"

namespace graphlens::onnx::runtime {
namespace {

bool may_have_untaken_graph(const Analysis& analysis) {
  const Index& index = analysis.index();
  const auto is_decided = [&](ValueId value) { return analysis.fact(value).only_element().is_number(); };
  return std::ranges::any_of(index.graphs(), [&](GraphId graph) {
    return index[graph].owner && std::ranges::any_of(index.inputs(index[graph].owner), is_decided);
  });
}

}  // namespace

std::vector<Diagnostic> find_untaken_faults(const Analysis& analysis, const Task& task) {
  if (!may_have_untaken_graph(analysis)) return {};
  const Index& index = analysis.index();
  const AnalysisOptions as_loaded{.custom_ops = analysis.options().custom_ops};
  Inference inference(index, as_loaded, nullptr);
  infer(index, as_loaded, nullptr, task, inference);

  std::vector<Diagnostic> found;
  for (const auto& [node, findings] : inference.tables.findings) {
    const auto fault = std::ranges::find_if(findings, &Finding::stops_run);
    if (fault == findings.end() ||
        reach_of(index, inference.tables, index.graph_of(node)) != SubgraphRunner::Mode::untaken ||
        !fails_at_load(index, inference.tables, node))
      continue;
    found.push_back({.code = Code::converter_hazard,
                     .severity = Severity::error,
                     .at = at_node(index, node, Part::op),
                     .message = fmt::format("onnxruntime refuses {}, though it never runs: it {}",
                                            describe(index[node]), fault->message),
                     .help = std::string(untaken_branch.cure),
                     .rule = std::string(untaken_branch.name)});
  }
  return found;
}

}  // namespace graphlens::onnx::runtime
