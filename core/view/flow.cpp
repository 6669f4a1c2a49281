#include "core/view/flow.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/support/parsing.h"
#include "core/view/succession.h"

namespace graphlens::view {
namespace {

std::string id_prefix(GraphId graph) {
  return graph == main_graph ? "main#" : fmt::format("graph{}#", graph.index());
}

Succession succession_in(const Scene& scene) {
  return {&scene.before->index(), &scene.analysis->index(), scene.diff};
}

std::optional<BoxKind> port_kind_of(Subject subject) {
  if (subject != Subject::input && subject != Subject::output) return std::nullopt;
  return subject == Subject::input ? BoxKind::input : BoxKind::output;
}

}  // namespace

Flow::Flow(const Scene& scene) : scene_(scene) {
  add_vertices();
  if (scene_.diff != nullptr) {
    add_removed_nodes();
    add_removed_ports();
    mark_changes();
  }
  choose_labels();
  mark_faults();
  mark_calls();
  add_links();
  if (scene_.diff != nullptr) link_removed_nodes();
}

void Flow::add_vertices() {
  vertices_.reserve(index().nodes().size() + index()[main_graph].inputs.size() + 16);
  for (const NodeId node : index().nodes()) vertices_.add({.graph = index().graph_of(node), .node = node});
  input_of_ = IdVector<ValueId, VertexId>(index().values().size());
  for (const GraphId graph : index().graphs()) {
    first_port_.add(VertexId(vertices_.size()));
    for (std::uint32_t position = 0; const ValueId value : index()[graph].inputs) {
      const VertexId id = vertices_.add({.kind = BoxKind::input, .graph = graph, .position = position++});
      if (value && !input_of_[value]) input_of_[value] = id;
    }
    for (std::uint32_t position = 0; position < index()[graph].outputs.size(); ++position) {
      vertices_.add({.kind = BoxKind::output, .graph = graph, .position = position});
    }
  }
}

void Flow::add_removed_nodes() {
  const Index& before = scene_.before->index();
  for (const GraphId graph : before.graphs()) graph_successors_.add(succession_in(scene_).of(graph));
  predecessors_ = IdVector<NodeId, NodeId>(index().nodes().size());
  for (const NodeId node : before.nodes()) {
    const NodeId successor = scene_.diff->successors[node];
    from_before_.add(vertex_of(successor));
    if (successor) predecessors_[successor] = node;
  }
  for (const NodeId node : scene_.diff->removed) {
    if (const GraphId graph = graph_successors_[before.graph_of(node)]) {
      from_before_[node] = vertices_.add({.mark = Mark::removed, .graph = graph, .node = node});
    }
  }
  for (const NodeId node : scene_.diff->removed) {
    if (const VertexId owner = from_before_[node] ? VertexId() : place_before(node))
      ++vertices_[owner].removed_inside;
  }
}

void Flow::add_removed_ports() {
  std::set<std::pair<BoxKind, GraphId>> lists;
  for (const Change& change : scene_.diff->others) {
    const std::optional<BoxKind> kind = port_kind_of(change.subject);
    if (!kind || change.verb != Verb::removed || !graph_successors_[change.graph]) continue;
    removed_ports_.try_emplace({*kind, change.graph, change.name});
    lists.emplace(*kind, change.graph);
  }
  for (const auto& [kind, graph] : lists) {
    const auto& ports = ports_of(scene_.before->index(), graph, kind);
    for (std::uint32_t position = 0; position < ports.size(); ++position) {
      const auto removed = removed_ports_.find({kind, graph, ports[position]->name.text()});
      if (removed == removed_ports_.end()) continue;
      removed->second = vertices_.add({.kind = kind,
                                       .mark = Mark::removed,
                                       .graph = graph_successors_[graph],
                                       .position = position,
                                       .graph_before = graph});
    }
  }
}

void Flow::mark_changes() {
  for (const NodeId node : index().nodes()) {
    if (!predecessors_[node]) vertices_[vertex_of(node)].mark = Mark::added;
  }
  for (const NodeChange& change : scene_.diff->changed)
    vertices_[vertex_of(change.after)].mark = Mark::changed;
  for (const PortRenaming& renaming : scene_.diff->cosmetics.renamed_ports) {
    if (const VertexId port = place_of(renaming)) vertices_[port].mark = Mark::renamed;
  }
  for (const Change& change : scene_.diff->others) {
    if (const VertexId port = change.verb != Verb::removed ? place_of(change) : VertexId())
      vertices_[port].mark = change.verb == Verb::added ? Mark::added : Mark::changed;
  }
}

VertexId Flow::place_of(const Change& change) const {
  const std::optional<BoxKind> kind = port_kind_of(change.subject);
  if (!kind) return {};
  if (change.verb != Verb::removed) return port_named(*kind, change.graph, change.name);
  const auto removed = removed_ports_.find({*kind, change.graph, change.name});
  return removed != removed_ports_.end() ? removed->second : VertexId();
}

VertexId Flow::place_of(const PortRenaming& renaming) const {
  return port_named(port_kind_of(renaming.subject).value_or(BoxKind::input), main_graph,
                    renaming.after.text());
}

VertexId Flow::place_before(NodeId node) const {
  const Index& before = scene_.before->index();
  while (node && !from_before_[node]) node = before[before.graph_of(node)].owner;
  return node ? from_before_[node] : VertexId();
}

/// Whether a removed node is a constant whose readers are all marked as changed or removed. Passes remove
/// hundreds of these, so they are not drawn.
bool Flow::is_constant_of_changed_nodes(NodeId removed) const {
  const Index& before = scene_.before->index();
  const auto outputs = before.outputs(removed);
  if (outputs.size() != 1 || !outputs[0] || !before.model().dialect->is_literal(before[removed]) ||
      before.has_control_edges(removed))
    return false;
  const auto uses = before.uses(outputs[0]);
  return !uses.empty() && std::ranges::all_of(uses, [&](const Use& use) {
    const VertexId reader = from_before_[use.node];
    return reader && vertices_[reader].mark != Mark::none;
  });
}

void Flow::choose_labels() {
  const Dialect& dialect = *index().model().dialect;
  for (const VertexId id : vertices()) {
    Vertex& vertex = vertices_[id];
    if (vertex.mark == Mark::removed && vertex.node)
      vertex.is_label = is_constant_of_changed_nodes(vertex.node);
    if (vertex.mark != Mark::none && (vertex.mark != Mark::removed || vertex.node)) continue;
    if (vertex.kind == BoxKind::input) {
      const ValueId value = value_of(id);
      vertex.is_label = value && analysis_of(id).index()[value].initializer != nullptr;
    } else if (vertex.kind == BoxKind::node && dialect.is_literal(index()[vertex.node])) {
      const auto outputs = index().outputs(vertex.node);
      vertex.is_label =
          outputs.size() == 1 && index()[outputs[0]].reads > 0 && !index().has_control_edges(vertex.node);
    }
  }
}

void Flow::mark_faults() {
  for (const Diagnostic& diagnostic : scene_.diagnostics) {
    if (diagnostic.severity == Severity::info) continue;
    const VertexId id = place_of(diagnostic.at);
    if (!id) continue;
    ++(diagnostic.severity == Severity::error ? vertices_[id].errors : vertices_[id].warnings);
    vertices_[id].is_label = false;
  }
}

/// A function's body is not in its callers' picture, so they bear its faults and its heat.
void Flow::mark_calls() {
  Callers callers;
  for (const NodeId node : index().model().functions.empty() ? IdRange<NodeId>() : index().nodes()) {
    for (const Function* function : scene_.analysis->functions_of(node))
      callers.emplace(function, vertex_of(node));
  }
  mark_faulty_calls(callers);
  if (scene_.heat != nullptr) spread_heat(callers);
}

void Flow::mark_faulty_calls(const Callers& callers) {
  for (const Diagnostic& diagnostic : scene_.diagnostics) {
    if (diagnostic.severity == Severity::info || !diagnostic.at.graph) continue;
    const auto mark =
        diagnostic.severity == Severity::error ? &Vertex::calls_errors : &Vertex::calls_warnings;
    for (std::vector pending{index()[diagnostic.at.graph].function}; !pending.empty();) {
      auto [call, end] = callers.equal_range(pending.back());
      pending.pop_back();
      for (; call != end; ++call) {
        if (!std::exchange(vertices_[call->second].*mark, true)) pending.push_back(function_of(call->second));
      }
    }
  }
}

void Flow::spread_heat(const Callers& callers) {
  for (const auto& [node, amount] : scene_.heat->amounts) {
    std::set<VertexId> charged;
    for (VertexId id = vertex_of(node); id && charged.insert(id).second;) {
      heat_[id] = scene_.heat->combined(heat_[id], amount);
      id = callers.count(function_of(id)) == 1 ? callers.find(function_of(id))->second : VertexId();
    }
  }
}

void Flow::link(VertexId from, VertexId to, ValueId value) {
  if (from && to && !vertices_[from].is_label && !vertices_[to].is_label) links_.push_back({from, to, value});
}

void Flow::add_links() {
  for (const VertexId id : vertices()) {
    const Vertex& vertex = vertices_[id];
    if (vertex.mark == Mark::removed) continue;
    for (const ValueId value : reads(id)) link(source_now(value), id, value);
    if (!vertex.node || !index().has_control_inputs()) continue;
    for (const NodeId earlier : index().control_inputs(vertex.node)) link(vertex_of(earlier), id, {});
  }
}

void Flow::link_removed_nodes() {
  const Index& before = scene_.before->index();
  const auto is_removed = [&](VertexId id) { return id && vertices_[id].mark == Mark::removed; };
  const auto link_if_removed = [&](ValueId value, VertexId reader) {
    const VertexId source = source_before(value);
    if (is_removed(source) || is_removed(reader)) link(source, reader, value);
  };
  for (const NodeId node : before.nodes()) {
    for (const ValueId value : before.inputs(node)) link_if_removed(value, from_before_[node]);
    for (const NodeId awaited : before.control_inputs(node)) {
      if (awaited && (is_removed(from_before_[awaited]) || is_removed(from_before_[node])))
        link(from_before_[awaited], from_before_[node], {});
    }
  }
  for (const GraphId graph : before.graphs()) {
    for (std::uint32_t position = 0; const ValueId value : before[graph].outputs) {
      link_if_removed(value, port_before(BoxKind::output, graph, position++));
    }
  }
}

const Analysis& Flow::analysis_of(VertexId id) const {
  return vertices_[id].mark == Mark::removed ? *scene_.before : *scene_.analysis;
}

GraphId Flow::own_graph(VertexId id) const {
  return vertices_[id].graph_before ? vertices_[id].graph_before : vertices_[id].graph;
}

const Declaration& Flow::port_of(VertexId id) const {
  return *ports_of(analysis_of(id).index(), own_graph(id), vertices_[id].kind)[vertices_[id].position];
}

ValueId Flow::value_of(VertexId id) const {
  const Vertex& vertex = vertices_[id];
  const GraphEntry& graph = analysis_of(id).index()[own_graph(id)];
  return (vertex.kind == BoxKind::input ? graph.inputs : graph.outputs)[vertex.position];
}

std::span<const ValueId> Flow::reads(VertexId id) const {
  const Vertex& vertex = vertices_[id];
  if (vertex.node) return analysis_of(id).index().inputs(vertex.node);
  if (vertex.kind == BoxKind::input) return {};
  return std::span(analysis_of(id).index()[own_graph(id)].outputs).subspan(vertex.position, 1);
}

std::span<const GraphId> Flow::subgraphs(VertexId id) const {
  const Vertex& vertex = vertices_[id];
  return vertex.node && vertex.mark != Mark::removed ? index().subgraphs(vertex.node)
                                                     : std::span<const GraphId>();
}

VertexId Flow::within(VertexId id, GraphId graph) const {
  while (id && vertices_[id].graph != graph) id = owner_of(vertices_[id].graph);
  return id;
}

VertexId Flow::input_vertex(GraphId graph, std::size_t position) const {
  return VertexId(first_port_[graph].index() + position);
}

VertexId Flow::output_vertex(GraphId graph, std::size_t position) const {
  return input_vertex(graph, index()[graph].inputs.size() + position);
}

VertexId Flow::port_vertex(BoxKind kind, GraphId graph, std::size_t position) const {
  return kind == BoxKind::input ? input_vertex(graph, position) : output_vertex(graph, position);
}

VertexId Flow::port_named(BoxKind kind, GraphId graph, std::string_view name) const {
  const auto& ports = ports_of(index(), graph, kind);
  const auto port = std::ranges::find_if(ports, [&](const Declaration* each) { return each->name == name; });
  return port != ports.end() ? port_vertex(kind, graph, port - ports.begin()) : VertexId();
}

VertexId Flow::port_before(BoxKind kind, GraphId graph, std::uint32_t position) const {
  const auto& ports = ports_of(scene_.before->index(), graph, kind);
  const GraphId now = graph_successors_[graph];
  if (!now || position >= ports.size()) return {};
  const auto removed = removed_ports_.find({kind, graph, ports[position]->name.text()});
  if (removed != removed_ports_.end()) return removed->second;
  const auto successor = succession_in(scene_).of_port(kind, graph, position, now);
  return successor ? port_vertex(kind, now, *successor) : VertexId();
}

VertexId Flow::port_in_file(BoxKind kind, GraphId graph, std::uint32_t position) const {
  return scene_.file_is_before ? port_before(kind, graph, position) : port_vertex(kind, graph, position);
}

VertexId Flow::source_now(ValueId value) const {
  if (!value) return {};
  return index()[value].producer ? vertex_of(index()[value].producer) : input_of_[value];
}

VertexId Flow::source_before(ValueId value) const {
  if (!value) return {};
  const ValueEntry& entry = scene_.before->index()[value];
  if (entry.producer) return from_before_[entry.producer];
  if (entry.kind != ValueKind::input) return {};
  return port_before(BoxKind::input, entry.graph,
                     scene_.before->index()[entry.graph].values.position_of(value));
}

VertexId Flow::source_of(VertexId reader, ValueId value) const {
  return vertices_[reader].mark == Mark::removed ? source_before(value) : source_now(value);
}

VertexId Flow::drawn_for(ValueId value) const {
  if (!value) return {};
  if (const VertexId source = source_now(value); source && !vertices_[source].is_label) return source;
  if (const auto uses = index().uses(value); !uses.empty()) return vertex_of(uses.front().node);
  if (index()[value].reads == 0) return {};
  const GraphId graph = index()[value].graph;
  const auto& outputs = index()[graph].outputs;
  const auto output = std::ranges::find(outputs, value);
  return output != outputs.end() ? output_vertex(graph, output - outputs.begin()) : VertexId();
}

VertexId Flow::place_of(const Anchor& anchor) const {
  if (anchor.node) return vertex_of(anchor.node);
  if (!anchor.graph) return {};
  const GraphEntry& graph = index()[anchor.graph];
  if (anchor.part == Part::graph_input && anchor.slot < graph.inputs.size()) {
    return input_vertex(anchor.graph, anchor.slot);
  }
  if (anchor.part == Part::graph_output && anchor.slot < graph.outputs.size()) {
    return output_vertex(anchor.graph, anchor.slot);
  }
  if (anchor.part == Part::initializer) {
    // Marks the value, not the input of that name: a diagnostic would turn that input from a label into a
    // box.
    const ValueId value = index().find_value(anchor.value.text());
    const auto uses = value ? index().uses(value) : std::span<const Use>();
    if (!uses.empty() && index()[value].graph == anchor.graph) return vertex_of(uses.front().node);
  }
  return owner_of(anchor.graph);
}

std::string Flow::id_of(VertexId id) const {
  const Vertex& vertex = vertices_[id];
  if (!vertex.node) {
    return fmt::format("{}{}:{}{}", vertex.mark == Mark::removed ? "removed:" : "", name_of(vertex.kind),
                       id_prefix(own_graph(id)), vertex.position);
  }
  std::string own = graphlens::id_of(analysis_of(id).index(), vertex.node);
  const Mark foreign = scene_.file_is_before ? Mark::added : Mark::removed;
  if (vertex.mark == foreign) return fmt::format("{}:{}", name_of(foreign), own);
  if (!scene_.file_is_before || vertex.mark == Mark::removed) return own;
  return graphlens::id_of(scene_.before->index(), predecessors_[vertex.node]);
}

VertexId Flow::find_port(std::string_view id) const {
  for (const auto& [key, port] : removed_ports_) {
    if (port && id.starts_with("removed:") && id == id_of(port)) return port;
  }
  const bool is_input = id.starts_with("input:");
  if (!is_input && !id.starts_with("output:")) return {};
  id.remove_prefix(id.find(':') + 1);
  for (const GraphId graph : index().graphs()) {
    const std::string prefix = id_prefix(graph);
    if (!id.starts_with(prefix)) continue;
    const auto position = parse_number<std::size_t>(id.substr(prefix.size()));
    const std::size_t count = (is_input ? index()[graph].inputs : index()[graph].outputs).size();
    if (!position || *position >= count) return {};
    return is_input ? input_vertex(graph, *position) : output_vertex(graph, *position);
  }
  return {};
}

VertexId Flow::find_vertex(std::string_view name) const {
  if (const VertexId port = find_port(name)) return port;
  const auto in_before = [&](std::string_view text) {
    const NodeId node = scene_.before != nullptr ? find_entity(scene_.before->index(), text).node : NodeId();
    return node ? from_before_[node] : VertexId();
  };
  const auto in_after = [&](std::string_view text) {
    const Entity entity = find_entity(index(), text);
    return entity.node ? vertex_of(entity.node) : drawn_for(entity.value);
  };
  if (scene_.before != nullptr) {
    const std::string_view rest = name.substr(name.find(':') + 1);
    if (name.starts_with("added:")) return in_after(rest);
    if (name.starts_with("removed:")) return in_before(rest);
  }
  const VertexId first = scene_.file_is_before ? in_before(name) : in_after(name);
  if (first) return first;
  return scene_.file_is_before ? in_after(name) : in_before(name);
}

VertexId Flow::find(std::string_view name) const {
  const VertexId id = find_vertex(name);
  if (!id || !vertices_[id].is_label) return id;
  const Vertex& vertex = vertices_[id];
  if (vertex.mark == Mark::removed) {
    const Index& before = scene_.before->index();
    const auto uses = before.uses(vertex.node ? before.outputs(vertex.node)[0] : value_of(id));
    return uses.empty() ? VertexId() : from_before_[uses.front().node];
  }
  return drawn_for(vertex.node ? index().outputs(vertex.node)[0] : value_of(id));
}

}  // namespace graphlens::view
