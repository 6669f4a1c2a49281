#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/view/group_tree.h"

namespace graphlens::view {

/// A box of an earlier save's picture.
struct Landmark {
  std::string id;
  BoxKind kind = BoxKind::node;
  bool is_open = false;
  std::size_t size = 0;
  /// The vertex that it has become; of a group, that of one member. None if all of it is gone.
  VertexId witness;
};

/// Which items of the group tree are visible. At first one graph is open, and all its groups are folded.
class Folding {
 public:
  struct Entry {
    Item item;
    /// None at the top.
    BoxId parent;
    /// It stays the same from save to save, as far as names do.
    std::string id;
    bool is_open = false;
  };

  /// Only `reveal` goes past the limit of entries.
  Folding(const Flow& flow, GroupTree& groups, GraphId graph, std::size_t limit);

  /// Parents come before their children.
  [[nodiscard]] const IdVector<BoxId, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Item& top() const { return top_; }
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

  /// Opens the groups that contain the vertex.
  void reveal(VertexId vertex);
  /// Likewise for each, in order, until there would be more than `budget` entries.
  void reveal_within(std::span<const VertexId> vertices, std::size_t budget);
  /// Opens those that are visible or become so. If not all fit, the earlier ones win.
  void open_all(std::span<const std::string> ids);
  /// Opens what it takes to show as much as those did.
  void reopen(std::span<const Landmark> landmarks);
  /// The visible box that stands for it, if any.
  [[nodiscard]] BoxId successor_of(const Landmark& landmark) const;
  /// Opens whatever still fits, from the start of the graph on.
  void fill();
  /// Opens the largest groups under `root`, or anywhere, and those of like size together, within the budget.
  /// Returns whether that left nothing folded.
  bool open_largest(std::size_t budget, BoxId root = {});
  /// Opens one group after another until a few nodes or scopes are visible, and not only runs.
  void open_until_enough_shown();
  /// Opens the group with this id and what it holds (for the empty id, all), as far as the limit allows.
  void open_deeply(const std::string& id);

 private:
  [[nodiscard]] bool is_folded(BoxId box) const;
  [[nodiscard]] bool lies_in(BoxId box, BoxId root) const;
  [[nodiscard]] std::size_t size_of(BoxId box) const;
  [[nodiscard]] bool is_vertex(BoxId box, VertexId vertex) const;
  [[nodiscard]] bool was_open(BoxId box, std::span<const Landmark> landmarks) const;
  [[nodiscard]] BoxId hiding(VertexId vertex) const;
  /// All or none of them.
  bool open(std::span<const BoxId> boxes, std::size_t budget);
  void add(std::span<const Item> items, BoxId parent);

  const Flow* flow_;
  GroupTree* groups_;
  std::size_t limit_;
  Item top_;
  IdVector<BoxId, Entry> entries_;
  bool is_cut_short_ = false;
};

}  // namespace graphlens::view
