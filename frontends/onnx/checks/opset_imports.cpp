#include <fmt/format.h>

#include <set>

#include "core/analysis/op_table.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "frontends/onnx/checks/checks.h"
#include "frontends/onnx/versions.h"

namespace graphlens::onnx {
namespace {

std::string shown(Name domain) {
  return domain.empty() ? "the default domain" : fmt::format("domain '{}'", domain);
}

Diagnostic missing_import(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  const GraphId graph = index.graph_of(node);
  const Name domain = index[node].domain;
  const Function* function = index[graph].function;
  const std::int64_t version =
      imported_version(analysis.model(), nullptr, domain).value_or(analysis.opset_version(node));
  const bool is_tolerable =
      function == nullptr && analysis.callee(node) == nullptr && !analysis.model().opsets.empty();
  return {.code = Code::missing_opset,
          .at = at_node(index, node, Part::op),
          .message =
              fmt::format("{} is in {}, which {} does not import", describe(index[node]), shown(domain),
                          function != nullptr ? fmt::format("function '{}'", function->name) : "the model"),
          .fixes = {{.title = fmt::format("Import {} at version {}", shown(domain), version),
                     .edit = edit::ImportOpset{graph, domain, version}}},
          .quirk = is_tolerable ? quirks::missing_opset : std::string_view()};
}

}  // namespace

void check_opset_imports(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Model& model = analysis.model();
  const Index& index = analysis.index();
  for (const OpsetImport& opset : model.opsets) {
    const auto newest = newest_opset(opset.domain.text());
    if (!newest || opset.version <= *newest) continue;
    found.push_back({.code = Code::opset_mismatch,
                     .severity = Severity::warning,
                     .message = fmt::format("the model imports {} at version {}, and the newest known is {}",
                                            shown(opset.domain), opset.version, *newest),
                     .help = "Its ops are checked against the newest known version; what was added "
                             "since is not checked."});
  }
  if (!has_opset_imports(model.ir_version)) return;

  // One import is missing, however many nodes need it.
  std::set<std::pair<const Function*, std::uint32_t>> seen;
  for (const NodeId node : analysis.first_uses_of_ops()) {
    const Function* function = index[index.graph_of(node)].function;
    const Name domain = index[node].domain;
    if (seen.emplace(function, domain.id()).second && !imported_version(model, function, domain))
      found.push_back(missing_import(analysis, node));
  }
  if (model.opsets.empty() && model.main.nodes.empty()) {
    found.push_back({.code = Code::missing_opset, .message = "the model imports no opset"});
  }
}

}  // namespace graphlens::onnx
