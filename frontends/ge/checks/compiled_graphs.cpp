#include <algorithm>
#include <set>

#include "frontends/ge/checks/checks.h"
#include "frontends/ge/op_kinds.h"

namespace graphlens::ge {
namespace {

bool is_about_absent_tensor(const Index& index, const Diagnostic& diagnostic) {
  if (diagnostic.at.part != Part::attribute || diagnostic.code == Code::invalid_attribute) return false;
  const auto tensors = index[diagnostic.at.node].attributes[diagnostic.at.slot].tensors();
  return std::ranges::any_of(tensors,
                             [](const Tensor* tensor) { return tensor->place == DataPlace::absent; });
}

/// Such a dump does not show whether the compiler has changed its nodes.
bool has_only_topology(const Graph& graph) {
  return std::ranges::all_of(graph.nodes, [](const Node* node) {
    return !node->encoded.empty() && node->attributes.empty() && !has_descriptors(*node);
  });
}

}  // namespace

void allow_compiler_changes(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const bool is_om = index.model().container == "om";
  const bool may_be_compiled = is_om || has_only_topology(index.model().main);
  std::set<GraphId> with_duplicate_names;
  for (Diagnostic& diagnostic : found) {
    if (!diagnostic.at.node) continue;
    const Node& node = index[diagnostic.at.node];
    if (diagnostic.code == Code::type_mismatch && may_be_compiled) diagnostic.severity = Severity::warning;
    if (diagnostic.code == Code::arity && may_be_compiled) {
      diagnostic.severity = Severity::warning;
      diagnostic.help =
          "This is expected if the compiler has worked on the node, which a dump of nodes and edges alone "
          "does not tell.";
    }
    // The compiler gives duplicate names to nodes that it creates, and does not look them up by name.
    if (diagnostic.code == Code::duplicate_node_name &&
        (is_om || node.op == "StreamActive" || is_compiled(node))) {
      diagnostic.severity = Severity::warning;
      with_duplicate_names.insert(diagnostic.at.graph);
    }
  }
  std::erase_if(found, [&](const Diagnostic& diagnostic) {
    if (!diagnostic.at.node) return false;
    // An edge may have been resolved to the wrong node of that name.
    if (diagnostic.code == Code::cycle) return with_duplicate_names.contains(diagnostic.at.graph);
    if (diagnostic.code == Code::arity) return is_om;
    const bool is_about_attribute =
        diagnostic.code == Code::missing_attribute || diagnostic.code == Code::invalid_attribute;
    return (may_be_compiled && is_about_attribute) || is_about_absent_tensor(index, diagnostic);
  });
}

}  // namespace graphlens::ge
