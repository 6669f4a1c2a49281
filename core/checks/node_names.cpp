#include <fmt/format.h>

#include "core/checks/checks.h"
#include "core/index/labels.h"

namespace graphlens {

void check_node_names(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  std::vector<NodeId> named(index.model().store.name_count());
  for (const GraphId graph : index.graphs()) {
    const IdRange<NodeId> nodes = index[graph].nodes;
    for (const NodeId node : nodes) {
      const Name name = index[node].name;
      if (name.empty()) continue;
      NodeId& first = named[name.id()];
      if (!first || !nodes.contains(first)) {
        first = node;
        continue;
      }
      found.push_back(
          {.code = Code::duplicate_node_name,
           // Runtimes rename a function's nodes as they expand it.
           .severity = index[graph].function != nullptr ? Severity::warning : Severity::error,
           .at = at_node(index, node),
           .message =
               fmt::format("{} has the same name as an earlier {}", describe(index[node]), index[first].op),
           .related = {{at_node(index, first), fmt::format("the first node named '{}'", name)}},
           .fixes = {
               {.title = "Give the node a name of its own", .safe = true, .edit = edit::RenameNode{node}}}});
    }
  }
}

}  // namespace graphlens
