#pragma once

#include <cstddef>
#include <vector>

#include "core/index/index.h"

namespace graphlens {

/// Fills an `Index` from that of an earlier revision with the same edges, as after a change of weights,
/// attributes or nodes' names. Copying flat arrays is several times faster than visiting every record.
class IndexPatcher {
 public:
  IndexPatcher(Index& index, const Index& earlier);

  /// False, and the index is untouched, if an edge may have changed.
  bool patch();

 private:
  [[nodiscard]] bool has_same_frame() const;
  [[nodiscard]] bool is_wired_alike(const Node& now, const Node& then) const;
  bool find_replaced_records();
  void copy_tables();

  Index& index_;
  const Index& earlier_;
  const Graph& now_;
  const Graph& then_;
  /// Positions in the main graph's lists.
  std::vector<std::size_t> replaced_nodes_;
  std::vector<std::size_t> replaced_initializers_;
};

}  // namespace graphlens
