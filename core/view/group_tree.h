#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/view/module_tree.h"

namespace graphlens::view {

/// A vertex, or a group of them.
struct Item {
  BoxKind kind = BoxKind::node;
  /// What it holds of its own graph, as a stretch of the tree's order.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// The innermost that holds all of it; for a run, that of the group that it lies in.
  ScopeId scope = top_scope;
  /// For a subgraph.
  GraphId graph;
  /// For a run of scopes: the first and the last.
  ScopeId first;
  ScopeId last;

  [[nodiscard]] bool is_group() const { return kind >= BoxKind::scope; }
};

/// The tree of groups, worked out one level at a time, so that only what is open costs anything.
///
/// Every group is a stretch of one topological order. So folding makes no cycle: a scope that the data leaves
/// and enters again is shown in parts.
class GroupTree {
 public:
  /// With `chosen`, their graph holds only those vertices, and no groups.
  GroupTree(const Flow& flow, const Dependencies& dependencies, std::span<const VertexId> chosen);

  [[nodiscard]] const ModuleTree& scopes() const { return scopes_; }
  [[nodiscard]] Item item_for(GraphId graph) const;
  [[nodiscard]] std::span<const VertexId> members(const Item& item) const {
    return std::span(order_).subspan(item.begin, item.end - item.begin);
  }
  /// Subgraphs included.
  [[nodiscard]] bool holds(const Item& item, VertexId vertex) const;
  [[nodiscard]] bool can_open(const Item& item) const;
  /// It reorders the item's own stretch.
  std::vector<Item> children_of(const Item& item);

 private:
  struct Stretch {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  void sort_by_graph(std::span<const VertexId> chosen);
  [[nodiscard]] Stretch nodes_of(const Item& graph) const;
  [[nodiscard]] ScopeId common_scope(Stretch stretch) const;
  void gather_scopes(Stretch stretch, ScopeId scope);
  [[nodiscard]] std::vector<Item> split_by_scope(Stretch stretch, ScopeId scope) const;
  void add_vertices(Stretch stretch, std::vector<Item>& items) const;
  [[nodiscard]] std::vector<std::int64_t> edges_across(std::span<const Item> items) const;
  [[nodiscard]] std::vector<Item> cut_into_runs(std::vector<Item> items, ScopeId scope) const;
  std::vector<Item> level(Stretch stretch, ScopeId scope);
  void add_ports(Stretch stretch, std::vector<Item>& items) const;

  const Flow* flow_;
  const Dependencies* dependencies_;
  std::vector<VertexId> order_;
  ModuleTree scopes_;
  /// In `order_`; past its end for a vertex that is not there.
  IdVector<VertexId, std::uint32_t> position_;
  IdVector<GraphId, Stretch> graphs_;
  GraphId flat_graph_;
};

}  // namespace graphlens::view
