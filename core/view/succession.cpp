#include "core/view/succession.h"

#include <algorithm>

namespace graphlens::view {

const std::vector<const Declaration*>& ports_of(const Index& index, GraphId graph, BoxKind kind) {
  return kind == BoxKind::input ? index[graph].graph->inputs : index[graph].graph->outputs;
}

GraphId Succession::of(GraphId graph) const {
  const GraphEntry& entry = (*before)[graph];
  if (graph == main_graph) return main_graph;
  if (!entry.owner) {
    const auto kept = std::ranges::find_if(
        entry.nodes, [&](NodeId node) { return static_cast<bool>(diff->successors[node]); });
    return kept != entry.nodes.end() ? after->graph_of(diff->successors[*kept]) : GraphId();
  }
  const NodeId owner = diff->successors[entry.owner];
  if (!owner) return {};
  for (const GraphId candidate : after->subgraphs(owner)) {
    if ((*after)[candidate].attribute->name == entry.attribute->name.text()) return candidate;
  }
  return {};
}

std::optional<std::uint32_t> Succession::of_port(BoxKind kind, GraphId graph, std::uint32_t position,
                                                 GraphId now) const {
  const auto& old_ports = ports_of(*before, graph, kind);
  const auto& ports = ports_of(*after, now, kind);
  if (position >= old_ports.size()) return std::nullopt;
  // An owner binds the ports of its subgraph by position.
  if (graph != main_graph && old_ports.size() == ports.size()) return position;

  const Name old_name = old_ports[position]->name;
  std::string_view name = old_name.text();
  for (const PortRenaming& renaming : diff->cosmetics.renamed_ports) {
    const bool is_of_kind = (renaming.subject == Subject::input) == (kind == BoxKind::input);
    if (graph == main_graph && is_of_kind && renaming.before == old_name) name = renaming.after.text();
  }
  if (position < ports.size() && ports[position]->name == name) return position;
  const auto port = std::ranges::find_if(ports, [&](const Declaration* each) { return each->name == name; });
  if (port == ports.end()) return std::nullopt;
  return static_cast<std::uint32_t>(port - ports.begin());
}

}  // namespace graphlens::view
