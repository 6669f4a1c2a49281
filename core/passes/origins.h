#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index/index.h"

namespace graphlens {

/// For each node that a series of rewrites made, the nodes of the original model that it stands for.
class Origins {
 public:
  /// The index must outlive this.
  explicit Origins(const Index& original);

  /// `sources` may themselves have been made by a rewrite.
  void record(const Node& made, std::span<const Node* const> sources);

  /// Ids in the original; the node that it took the place of comes first. A node of the original stands for
  /// itself.
  [[nodiscard]] std::vector<NodeId> of(const Node& node) const;
  /// The first of those; none if there is none.
  [[nodiscard]] NodeId first_of(const Node& node) const;

 private:
  const Index* original_;
  std::uint32_t first_serial_;
  /// By serial, from `first_serial_` on.
  std::vector<std::vector<NodeId>> made_;
};

}  // namespace graphlens
