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

/// A dump of nodes and edges alone does not tell what the compiler has done to them.
bool is_bare(const Graph& graph) {
  return std::ranges::all_of(graph.nodes, [](const Node* node) {
    return !node->encoded.empty() && node->attributes.empty() && !has_descriptors(*node);
  });
}

}  // namespace

void allow_compiler_changes(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const bool is_om = index.model().container == "om";
  const bool may_be_compiled = is_om || is_bare(index.model().main);
  std::set<GraphId> with_twins;
  for (Diagnostic& diagnostic : found) {
    if (!diagnostic.at.node) continue;
    const Node& node = index[diagnostic.at.node];
    if (diagnostic.code == Code::type_mismatch && may_be_compiled) diagnostic.severity = Severity::warning;
    if (diagnostic.code == Code::arity && may_be_compiled) {
      diagnostic.severity = Severity::warning;
      diagnostic.help =
          "It is no fault if the compiler has worked on the node, which a dump of nodes and edges alone does "
          "not tell.";
    }
    // The compiler does not keep the names of its own nodes apart, and does not go by them.
    if (diagnostic.code == Code::duplicate_node_name &&
        (is_om || node.op == "StreamActive" || is_compiled(node))) {
      diagnostic.severity = Severity::warning;
      with_twins.insert(diagnostic.at.graph);
    }
  }
  std::erase_if(found, [&](const Diagnostic& diagnostic) {
    if (!diagnostic.at.node) return false;
    // An edge may have been taken to mean the wrong twin.
    if (diagnostic.code == Code::cycle) return with_twins.contains(diagnostic.at.graph);
    if (diagnostic.code == Code::arity) return is_om;
    const bool is_lack =
        diagnostic.code == Code::missing_attribute || diagnostic.code == Code::invalid_attribute;
    return (may_be_compiled && is_lack) || is_about_absent_tensor(index, diagnostic);
  });
}

}  // namespace graphlens::ge
