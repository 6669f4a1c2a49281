#pragma once

#include <vector>

#include "core/index/index.h"

namespace graphlens {

/// Fills an `Index` from that of an earlier revision with the same nodes and values in the same places, as
/// after a change of weights, attributes, nodes' names or nodes' inputs. The two share their large tables.
class IndexPatcher {
 public:
  IndexPatcher(Index& index, const Index& earlier);

  /// False, and the index is untouched, if it must be built afresh.
  bool patch();

 private:
  /// An input that now reads another value, or none.
  struct MovedEdge {
    Use use;
    ValueId value;
  };

  [[nodiscard]] bool has_same_frame() const;
  [[nodiscard]] bool can_replace(const Node& now, const Node& then) const;
  bool find_replaced_nodes();
  bool find_replaced_initializers();
  bool find_moved_edges(NodeId node, const Node& now);
  void copy_tables();
  void move_edges();

  Index& index_;
  const Index& earlier_;
  const Graph& now_;
  const Graph& then_;
  IndexPatch patch_;
  std::vector<MovedEdge> moved_edges_;
};

}  // namespace graphlens
