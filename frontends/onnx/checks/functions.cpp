#include <fmt/format.h>

#include <set>
#include <tuple>

#include "core/analysis/op_table.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "frontends/onnx/checks/checks.h"

namespace graphlens::onnx {
namespace {

void check_references(const Index& index, NodeId node, std::vector<Diagnostic>& found) {
  const Function* function = index[index.graph_of(node)].function;
  const Node& record = index[node];
  for (std::size_t slot = 0; slot < record.attributes.size(); ++slot) {
    const Name reference = record.attributes[slot].reference;
    if (reference.empty() ||
        (function != nullptr && find_attribute(function->parameters, reference.text()) != nullptr))
      continue;
    found.push_back({.code = Code::invalid_attribute,
                     // Within a function, runtimes take it for an attribute that no call passes.
                     .severity = function != nullptr ? Severity::warning : Severity::error,
                     .at = at_node(index, node, Part::attribute, slot),
                     .message = fmt::format("{} takes attribute '{}' from '@{}', but {}", describe(record),
                                            record.attributes[slot].name, reference,
                                            function != nullptr ? "its function has no such attribute"
                                                                : "it is not in a function")});
  }
}

/// A function is expanded into the model, so its ops must mean the same at the model's opset.
void check_opsets_agree(const Analysis& analysis, const Function& function, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const NodeId node : index[index.body_of(function)].nodes) {
    const Node& record = index[node];
    const OpSchema* own = analysis.schema(node);
    const auto outer = imported_version(analysis.model(), nullptr, record.domain);
    if (own == nullptr || own->is_open || !outer || *outer == analysis.opset_version(node) ||
        !imported_version(analysis.model(), &function, record.domain))
      continue;
    const OpLookup there = analysis.model().dialect->find_op(record.domain.text(), record.op.text(), *outer);
    if (there.schema == nullptr || (!there.problem && there.schema->since_version == own->since_version))
      continue;
    found.push_back(
        {.code = Code::opset_mismatch,
         .at = at_node(index, node, Part::op),
         .message = fmt::format(
             "{} has opset {} in function '{}', but the op is defined differently in the model's opset {}",
             describe(record), analysis.opset_version(node), function.name, *outer),
         .help = "Import the same opset in the function as in the model."});
    return;
  }
}

}  // namespace

void check_functions(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> defined;
  for (const Function& function : analysis.model().functions) {
    check_opsets_agree(analysis, function, found);
    if (defined.emplace(function.domain.id(), function.name.id(), function.overload.id()).second) continue;
    found.push_back({.code = Code::duplicate_node_name,
                     .at = {.graph = index.body_of(function)},
                     .message = fmt::format("function '{}' of domain '{}' is defined twice", function.name,
                                            function.domain),
                     .help = "Drop one, or tell them apart by their overload."});
  }
  if (!index.has_references()) return;
  for (const NodeId node : index.nodes()) {
    if (index[node].has_references) check_references(index, node, found);
  }
}

}  // namespace graphlens::onnx
