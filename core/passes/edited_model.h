#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/passes/edits.h"
#include "core/passes/name_resolver.h"

namespace graphlens {

/// The model as a round of edits leaves it, before any record is made: which nodes stand where, and who reads
/// what. New values get ids past those of the index.
class EditedModel {
 public:
  struct Item {
    /// The node that it is or replaces, or else the one that it stands beside, if any.
    NodeId node;
    GraphId graph;
    /// Null for a node that was not edited.
    NodeDraft* draft = nullptr;
    bool is_inserted = false;
    bool is_swept = false;
  };

  EditedModel(const Index& index, const NameResolver& scopes, Edits& edits);

  /// Drops the nodes and initializers that have lost their last reader.
  void sweep(const std::function<bool(NodeId)>& must_stay);

  [[nodiscard]] const Index& index() const { return *index_; }
  [[nodiscard]] const Edits& edits() const { return *edits_; }
  [[nodiscard]] std::span<const Item> items(GraphId graph) const;

  [[nodiscard]] bool is_new(ValueId value) const { return !index_->values().contains(value); }
  /// Whether something still defines it.
  [[nodiscard]] bool exists(ValueId value) const { return values_[value].exists; }
  [[nodiscard]] ValueId find_own(GraphId graph, Name name) const;
  [[nodiscard]] ValueId find(GraphId graph, Name name) const;
  /// What the value's readers read.
  [[nodiscard]] ValueId resolve(ValueId value) const;
  /// The name that the value is defined under.
  [[nodiscard]] Name name_of(ValueId value) const { return values_[value].name; }
  /// The id of a subgraph of the item's node; none for a graph that the pass made.
  [[nodiscard]] GraphId find_subgraph(const Item& item, const Graph& graph) const;

 private:
  using ItemId = Id<struct ItemTag>;
  using Visit = std::function<void(ValueId)>;

  struct Value {
    Name name;
    ItemId producer;
    std::uint32_t reads = 0;
    bool exists = false;
    bool is_input = false;
    /// Whether it goes if nothing reads it.
    bool is_sweepable = false;
  };

  void place_graph(GraphId graph);
  void place_drafts(std::span<NodeDraft* const> drafts, GraphId graph, NodeId beside = {});
  void place(const Item& item);
  Value& define(GraphId graph, Name name);
  [[nodiscard]] std::vector<ValueId> outputs_of(const Item& item) const;

  /// With `drops`, what is visited is also marked as swept, so that no read is subtracted twice.
  void visit_reads(Item& item, bool drops, const Visit& visit);
  void visit_reads(GraphId graph, bool drops, const Visit& visit);
  void visit_read(GraphId graph, Name name, const Visit& visit) const;

  const Index* index_;
  const NameResolver* scopes_;
  Edits* edits_;
  std::vector<Item> items_;
  IdVector<GraphId, IdRange<ItemId>> ranges_;
  IdVector<ValueId, Value> values_;
  IdVector<GraphId, bool> is_reached_;
  /// By graph and name.
  std::unordered_map<std::uint64_t, ValueId> new_values_;
};

}  // namespace graphlens
