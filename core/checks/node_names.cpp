#include <fmt/format.h>

#include <algorithm>

#include "core/checks/checks.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"

namespace graphlens {
namespace {

/// Where edges name nodes, a new name also decides which of the two they mean.
bool is_safe_to_rename(const Index& index, NodeId first, NodeId second) {
  if (!index.values_are_ports()) return true;
  const auto is_unnamed_elsewhere = [&](NodeId node) {
    return index.control_outputs(node).empty() &&
           std::ranges::all_of(index.outputs(node), [&](ValueId value) { return index[value].reads == 0; });
  };
  if (is_unnamed_elsewhere(first) && is_unnamed_elsewhere(second)) return true;
  // A record lacks its large payloads.
  const auto is_whole = [](const Attribute& attribute) {
    return std::ranges::all_of(attribute.tensors(),
                               [](const Tensor* tensor) { return tensor->place == DataPlace::memory; });
  };
  return !index[first].encoded.empty() && index[first].encoded == index[second].encoded &&
         std::ranges::all_of(index[first].attributes, is_whole);
}

}  // namespace

void check_node_names(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const WiringRules rules = index.model().dialect->wiring_rules();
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
           .severity = index[graph].function != nullptr && !rules.functions_are_called ? Severity::warning
                                                                                       : Severity::error,
           .at = at_node(index, node),
           .message =
               fmt::format("{} has the same name as an earlier {}", describe(index[node]), index[first].op),
           .related = {{at_node(index, first), fmt::format("the first node named '{}'", name)}},
           .fixes = {{.title = "Give the node a name of its own",
                      .safe = is_safe_to_rename(index, first, node),
                      .edit = edit::RenameNode{node}}}});
    }
  }
}

}  // namespace graphlens
