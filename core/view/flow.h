#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff/diff.h"
#include "core/query/lookup.h"
#include "core/view/heat.h"
#include "core/view/picture.h"

namespace graphlens::view {

using VertexId = Id<struct VertexTag>;

/// What is to be drawn. All of it must outlive the `Flow`.
struct Scene {
  const Analysis* analysis = nullptr;
  /// Of `analysis`.
  std::span<const Diagnostic> diagnostics;
  /// In a comparison: the model that `analysis` came from, and what differs.
  const Analysis* before = nullptr;
  const ModelDiff* diff = nullptr;
  /// Whether the user's file is `before`, as in a preview. Ids and names are always those of that file.
  bool file_is_before = false;
  /// Of `analysis`; or null.
  const Heat* heat = nullptr;

  [[nodiscard]] const Analysis& file() const { return file_is_before ? *before : *analysis; }
};

struct Vertex {
  /// A node, or a graph's input or output.
  BoxKind kind = BoxKind::node;
  Mark mark = Mark::none;
  /// A constant that is written into its readers, and has no box of its own.
  bool is_label = false;
  /// Of the scene's analysis, even for a removed node.
  GraphId graph;
  /// Of the model before, if it was removed.
  NodeId node;
  /// Of an input or output, in the graph's list. That of a removed one is in `graph_before`.
  std::uint32_t position = 0;
  GraphId graph_before;
  std::uint32_t errors = 0;
  std::uint32_t warnings = 0;
  /// Of the nodes that were removed together with a subgraph of its.
  std::uint32_t removed_inside = 0;
  /// Whether a function that it runs has any, at whatever depth.
  bool calls_errors = false;
  bool calls_warnings = false;
};

struct Link {
  VertexId from;
  VertexId to;
  /// None for a control edge. Of the model before, if either end was removed.
  ValueId value;
};

/// A scene as one plain graph: the nodes, inputs and outputs of every graph, and those that were removed.
class Flow {
 public:
  explicit Flow(const Scene& scene);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Index& index() const { return scene_.analysis->index(); }
  [[nodiscard]] IdRange<VertexId> vertices() const { return vertices_.ids(); }
  const Vertex& operator[](VertexId id) const { return vertices_[id]; }
  [[nodiscard]] std::span<const Link> links() const { return links_; }

  /// The model that the vertex's node and values belong to.
  [[nodiscard]] const Analysis& analysis_of(VertexId id) const;
  [[nodiscard]] const Node& node_of(VertexId id) const { return analysis_of(id).index()[vertices_[id].node]; }
  /// Of an input or output.
  [[nodiscard]] const Declaration& port_of(VertexId id) const;
  /// The value that an input or output stands for, if any.
  [[nodiscard]] ValueId value_of(VertexId id) const;
  /// Slot by slot, for a node or an output.
  [[nodiscard]] std::span<const ValueId> reads(VertexId id) const;
  [[nodiscard]] std::span<const GraphId> subgraphs(VertexId id) const;

  /// For a node of the scene's analysis.
  static VertexId vertex_of(NodeId node) { return node ? VertexId(node.index()) : VertexId(); }
  /// For a node of the same model as `id`.
  [[nodiscard]] VertexId vertex_beside(VertexId id, NodeId node) const {
    return vertices_[id].mark == Mark::removed ? from_before_[node] : vertex_of(node);
  }
  /// For a node or a port of the user's file.
  [[nodiscard]] VertexId vertex_in_file(NodeId node) const {
    return scene_.file_is_before ? from_before_[node] : vertex_of(node);
  }
  [[nodiscard]] VertexId port_in_file(BoxKind kind, GraphId graph, std::uint32_t position) const;
  /// For a node of the model before: its own vertex or, if it went with its subgraph, that of the owner.
  [[nodiscard]] VertexId place_before(NodeId node) const;
  /// The input or output that a change or a renaming is about, if it is about one.
  [[nodiscard]] VertexId place_of(const Change& change) const;
  [[nodiscard]] VertexId place_of(const PortRenaming& renaming) const;
  /// Its own amount of the scene's heat, with that of a function that it alone calls.
  [[nodiscard]] const std::map<VertexId, double>& heat() const { return heat_; }
  /// None for the main graph and for a function's body.
  [[nodiscard]] VertexId owner_of(GraphId graph) const { return vertex_of(index()[graph].owner); }
  /// The vertex itself, or the owner that holds it, in that graph; none if it lies elsewhere.
  [[nodiscard]] VertexId within(VertexId id, GraphId graph) const;
  /// What defines a value that `reader` reads; none for an initializer.
  [[nodiscard]] VertexId source_of(VertexId reader, ValueId value) const;
  /// Where a fault of the scene's analysis is marked; none for the model as a whole.
  [[nodiscard]] VertexId place_of(const Anchor& anchor) const;

  /// A node's id in the user's file; "added:ID" or "removed:ID" for one that only the other model has;
  /// "input:main#0" and "output:main#0", after "removed:" if they were.
  [[nodiscard]] std::string id_of(VertexId id) const;
  /// By such an id, or by a name as `find_entity` takes it. A label gives its first reader.
  [[nodiscard]] VertexId find(std::string_view name) const;
  /// What is drawn for a value of the scene's analysis: its source or, for a constant, its first reader.
  [[nodiscard]] VertexId drawn_for(ValueId value) const;

 private:
  using Callers = std::multimap<const Function*, VertexId>;

  void add_vertices();
  void add_removed_nodes();
  void add_removed_ports();
  void mark_changes();
  void mark_faults();
  void mark_calls();
  void mark_faulty_calls(const Callers& callers);
  void spread_heat(const Callers& callers);
  [[nodiscard]] const Function* function_of(VertexId id) const {
    return index()[vertices_[id].graph].function;
  }
  [[nodiscard]] bool is_constant_of_changed_nodes(NodeId removed) const;
  void choose_labels();
  void add_links();
  void link(VertexId from, VertexId to, ValueId value);
  void link_removed_nodes();

  [[nodiscard]] VertexId input_vertex(GraphId graph, std::size_t position) const;
  [[nodiscard]] VertexId output_vertex(GraphId graph, std::size_t position) const;
  [[nodiscard]] VertexId port_vertex(BoxKind kind, GraphId graph, std::size_t position) const;
  [[nodiscard]] VertexId port_named(BoxKind kind, GraphId graph, std::string_view name) const;
  /// For a port of the model before: its successor, or its own vertex if it was removed.
  [[nodiscard]] VertexId port_before(BoxKind kind, GraphId graph, std::uint32_t position) const;
  [[nodiscard]] GraphId own_graph(VertexId id) const;
  [[nodiscard]] VertexId source_now(ValueId value) const;
  [[nodiscard]] VertexId source_before(ValueId value) const;
  [[nodiscard]] VertexId find_port(std::string_view id) const;
  [[nodiscard]] VertexId find_vertex(std::string_view name) const;

  Scene scene_;
  IdVector<VertexId, Vertex> vertices_;
  std::vector<Link> links_;
  /// A graph's inputs and then its outputs follow this one.
  IdVector<GraphId, VertexId> first_port_;
  IdVector<ValueId, VertexId> input_of_;
  std::map<VertexId, double> heat_;
  // These are empty except in a comparison.
  std::map<std::tuple<BoxKind, GraphId, std::string_view>, VertexId> removed_ports_;
  IdVector<NodeId, VertexId> from_before_;
  IdVector<NodeId, NodeId> predecessors_;
  IdVector<GraphId, GraphId> graph_successors_;
};

}  // namespace graphlens::view
