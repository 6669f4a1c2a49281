#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/index/labels.h"
#include "frontends/ge/checks/checks.h"
#include "frontends/ge/file_facts.h"

namespace graphlens::ge {
namespace {

/// The compiler also dumps partitions and subgraphs by themselves, without the graphs that they name.
bool is_part_of_a_graph(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node* node) {
    return node->op == "PlaceHolder" || node->op == "End" || node->attribute("_parent_node_index") != nullptr;
  });
}

bool lies_within(const Index& index, NodeId node, Name name) {
  for (GraphId graph = index.graph_of(node); graph; graph = index[graph].parent) {
    if (index[graph].graph->name == name) return true;
  }
  return false;
}

}  // namespace

void check_graph_names(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  std::unordered_map<std::uint32_t, GraphId> graphs;
  for (const GraphId graph : index.graphs()) graphs.emplace(index[graph].graph->name.id(), graph);

  std::optional<bool> is_part;
  for (const NodeId node : index.nodes()) {
    std::unordered_set<std::uint32_t> held;
    for (const GraphId graph : index.subgraphs(node)) held.insert(index[graph].graph->name.id());
    for (const Name name : index[node].details->subgraph_names) {
      if (name.empty() || held.contains(name.id())) continue;
      if (lies_within(index, node, name)) {
        found.push_back({.code = Code::subgraph_signature,
                         .at = at_node(index, node),
                         .message = fmt::format("{} names '{}' as its subgraph, but lies within that graph",
                                                describe(index[node]), name)});
        break;
      }
      if (graphs.contains(name.id())) continue;
      if (!is_part) is_part = is_part_of_a_graph(index.model().main);
      found.push_back({.code = Code::subgraph_signature,
                       .severity = *is_part ? Severity::warning : Severity::error,
                       .at = at_node(index, node),
                       .message = fmt::format("{} names the subgraph '{}', which the file does not hold",
                                              describe(index[node]), name),
                       .help = *is_part ? "This is a part of a graph; a dump of the whole has its subgraphs."
                                        : "GE cannot load such a model."});
    }
  }
  for (const auto [graph_name, node] : facts_of(index.model()).lost_inputs) {
    const auto graph = graphs.find(graph_name.id());
    if (graph == graphs.end()) continue;
    found.push_back({.code = Code::unresolved_input,
                     .at = {.graph = graph->second, .value = node},
                     .message = fmt::format("graph {} lists '{}' as an input, but no node has that name",
                                            path_of(index, graph->second), node)});
  }
}

}  // namespace graphlens::ge
