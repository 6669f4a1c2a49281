#include <fmt/format.h>

#include <unordered_set>

#include "core/analysis/analysis.h"
#include "core/diagnostics/check.h"

namespace graphlens {
namespace {

/// Where functions have no domains, they are a library that things outside the graph may name.
void check_unused_functions(const CheckContext& context) {
  const Index& index = context.index;
  if (!index.rules().has_opsets || index.model().functions.empty()) return;
  IdVector<GraphId, bool> is_reached(index.graphs().size());
  std::vector<GraphId> pending{main_graph};
  while (!pending.empty()) {
    const GraphId graph = pending.back();
    pending.pop_back();
    if (is_reached[graph]) continue;
    is_reached[graph] = true;
    for (const NodeId node : index[graph].nodes) {
      pending.append_range(index.subgraphs(node));
      if (const Function* callee = context.analysis.callee(node)) pending.push_back(index.body_of(*callee));
    }
  }
  for (const Function& function : index.model().functions) {
    if (is_reached[index.body_of(function)]) continue;
    context.found.push_back({.code = Code::unused_function,
                             .severity = Severity::info,
                             .at = {.graph = index.body_of(function)},
                             .message = fmt::format("function '{}' of domain '{}' is never called",
                                                    function.name, function.domain)});
  }
}

void check_unused_opsets(const CheckContext& context) {
  const Model& model = context.index.model();
  if (!context.index.rules().has_opsets || model.opsets.size() < 2) return;
  std::unordered_set<std::uint32_t> seen{Name().id()};
  for (const Function& function : model.functions) seen.insert(function.domain.id());
  for (const NodeId node : context.analysis.first_uses_of_ops()) seen.insert(context.index[node].domain.id());
  for (const OpsetImport& opset : model.opsets) {
    if (!seen.insert(opset.domain.id()).second) continue;
    context.found.push_back(
        {.code = Code::unused_opset,
         .severity = Severity::info,
         .message = fmt::format("the model imports domain '{}', but no node is in it", opset.domain)});
  }
}

/// An error may be why something is unused, as when a call's name is misspelt.
template <void (*Run)(const CheckContext&)>
void unless_broken(const CheckContext& context) {
  if (!context.has_errors()) Run(context);
}

}  // namespace

constexpr Check checks::unused_function{
    .summary = "The model defines a function that it never calls.",
    .meaning =
        "The function only makes the file larger and slower to load. Edits that remove or inline calls "
        "often leave it behind. It is never an error.",
    .example = R"(
<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
main (float[4] x) => (float[4] y) {
  y = Add(x, x)
}
<domain: "local", opset_import: ["" : 21]>
Twice (a) => (b) {
  b = Add(a, a)
}
)",
    .fault = "Add(x, x)",
    .mend = "local.Twice(x)",
    .cure = "The pass `eliminate-dead` removes it.",
    .run = unless_broken<check_unused_functions>,
    .stage = CheckStage::types,
    .needs_whole_model = true};

constexpr Check checks::unused_opset{
    .summary = "The model imports a domain that none of its nodes is in.",
    .meaning =
        "The import suggests that the model needs ops which it does not, and a tool that lacks the domain "
        "may refuse the model for it. It is never an error.",
    .example = R"(
<ir_version: 10, opset_import: ["" : 21, "com.microsoft" : 1]>
main (float[4] x) => (float[4] y) {
  y = Relu(x)
}
)",
    .fault = R"(, "com.microsoft" : 1)",
    .mend = "",
    .cure = "The pass `eliminate-dead` removes it.",
    .run = unless_broken<check_unused_opsets>,
    .stage = CheckStage::types,
    .needs_whole_model = true};

}  // namespace graphlens
