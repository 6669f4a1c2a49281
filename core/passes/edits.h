#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/index/index.h"
#include "core/passes/node_draft.h"

namespace graphlens {

struct NodeEdit {
  std::vector<NodeDraft*> before;
  NodeDraft* replacement = nullptr;
  std::vector<NodeDraft*> after;
  bool is_removed = false;
};

struct ValueEdit {
  /// What its readers read in its place.
  ValueId forward;
  /// Its new name, if it has one.
  Name name;
  std::optional<DeclaredType> stated_type;
  bool drops_declaration = false;
  bool drops_initializer = false;
};

struct GraphEdit {
  std::optional<std::vector<const Declaration*>> inputs;
  std::optional<std::vector<const Declaration*>> outputs;
  std::vector<const Tensor*> new_initializers;
  std::vector<QuantizationAnnotation> new_annotations;
  /// New constants, where they cannot be initializers.
  std::vector<NodeDraft*> literals;
  std::vector<NodeDraft*> first;
  std::vector<NodeDraft*> last;
  /// Empty for the order of the file.
  std::vector<NodeId> order;
  std::optional<std::vector<Name>> kept_nodes;
  /// Of a function's body.
  bool is_removed = false;
};

/// A table in which few ids have an entry. Entries never move.
template <class IdType, class Entry>
class SparseTable {
 public:
  explicit SparseTable(std::size_t size) : positions_(size) {}

  Entry& change(IdType id) {
    if (positions_[id] == 0) {
      positions_[id] = static_cast<std::uint32_t>(entries_.size());
      entries_.emplace_back();
    }
    return entries_[positions_[id]];
  }
  /// The default entry, for an id that has none.
  const Entry& operator[](IdType id) const { return entries_[positions_[id]]; }
  [[nodiscard]] bool contains(IdType id) const { return positions_[id] != 0; }
  [[nodiscard]] bool empty() const { return entries_.size() == 1; }

 private:
  IdVector<IdType, std::uint32_t> positions_;
  std::deque<Entry> entries_{1};
};

/// What a `Rewriter` has been told, in the ids of the model before.
struct Edits {
  explicit Edits(const Index& index)
      : nodes(index.nodes().size()), values(index.values().size()), graphs(index.graphs().size()) {}

  SparseTable<NodeId, NodeEdit> nodes;
  SparseTable<ValueId, ValueEdit> values;
  SparseTable<GraphId, GraphEdit> graphs;
  std::deque<NodeDraft> drafts;
  std::vector<Function> new_functions;
  /// Read from outside the graphs, so never swept.
  std::vector<ValueId> kept_values;

  /// The end of the chain of forwards, which it shortens on the way.
  ValueId resolve(ValueId value) {
    while (values.contains(value) && values[value].forward) {
      ValueId& next = values.change(value).forward;
      if (values[next].forward) next = values[next].forward;
      value = next;
    }
    return value;
  }
};

}  // namespace graphlens
