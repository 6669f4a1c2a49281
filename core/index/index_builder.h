#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/index/index.h"

namespace graphlens {

/// Fills an `Index`. Names are dense ids, so a scope is an array, and resolving a name hashes nothing.
class IndexBuilder {
 public:
  explicit IndexBuilder(Index& index);

  void build();

 private:
  /// Returns the values that it reads from enclosing graphs.
  std::vector<ValueId> add_graph(GraphEntry entry);
  void define_values(GraphId id);
  ValueId define(Name name, GraphId graph, ValueKind kind);
  void attach_declarations(GraphId id);
  void resolve_node(NodeId id, std::vector<ValueId>& outer_reads);
  void add_subgraphs(NodeId id, std::vector<ValueId>& outer_reads);
  void resolve_node_names(GraphId id, std::vector<NodeId>& by_name);
  void assign_roles();
  /// What the name means in the graph.
  [[nodiscard]] ValueId look_up(Name name, GraphId graph) const;
  void note_read(ValueId value, NodeId reader, std::vector<ValueId>& outer_reads);
  void bind(Name name, ValueId value);
  [[nodiscard]] bool is_visible(ValueId value) const;
  Index::NodeExtras& extras_of(NodeId id);

  Index& index_;
  /// By name id: what the name means at this point.
  std::vector<ValueId> scope_;
  /// What leaving a graph restores.
  std::vector<std::pair<std::uint32_t, ValueId>> hidden_;
  bool keeps_hidden_ = true;
  /// For each graph, the node being resolved.
  IdVector<GraphId, NodeId> cursors_;
};

}  // namespace graphlens
