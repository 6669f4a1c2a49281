#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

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

}  // namespace

void check_graph_names(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  std::unordered_map<std::uint32_t, GraphId> graphs;
  for (const GraphId graph : index.graphs()) graphs.emplace(index[graph].graph->name.id(), graph);

  std::optional<bool> is_part;
  for (const NodeId node : index.nodes()) {
    for (const Name name : index[node].details->subgraph_names) {
      if (name.empty() || graphs.contains(name.id())) continue;
      if (!is_part) is_part = is_part_of_a_graph(index.model().main);
      found.push_back({.code = Code::subgraph_signature,
                       .severity = *is_part ? Severity::warning : Severity::error,
                       .at = at_node(index, node),
                       .message = fmt::format("{} names the subgraph '{}', which the file does not hold", describe(index[node]), name),
                       .help = *is_part ? "This is a part of a graph; a dump of the whole has its subgraphs." : "GE cannot load such a model."});
    }
  }
  for (const auto [graph_name, node] : facts_of(index.model()).lost_inputs) {
    const auto graph = graphs.find(graph_name.id());
    if (graph == graphs.end()) continue;
    found.push_back({.code = Code::unresolved_input,
                     .at = {.graph = graph->second, .value = node},
                     .message = fmt::format("graph {} lists '{}' as an input, but no node has that name", path_of(index, graph->second), node)});
  }
}

}  // namespace graphlens::ge
