#include "core/passes/origins.h"

#include <algorithm>

namespace graphlens {

Origins::Origins(const Index& original)
    : original_(&original), first_serial_(original.model().store.node_count()) {}

void Origins::record(const Node& made, std::span<const Node* const> sources) {
  std::vector<NodeId> ids;
  for (const Node* source : sources) {
    const std::vector<NodeId> found = of(*source);
    ids.insert(ids.end(), found.begin(), found.end());
  }
  if (ids.size() > 1) {
    std::sort(ids.begin() + 1, ids.end());
    ids.erase(std::unique(ids.begin() + 1, ids.end()), ids.end());
    ids.erase(std::remove(ids.begin() + 1, ids.end(), ids.front()), ids.end());
  }
  const std::size_t position = made.serial - first_serial_;
  if (position >= made_.size()) made_.resize(position + 1);
  made_[position] = std::move(ids);
}

std::vector<NodeId> Origins::of(const Node& node) const {
  if (node.serial < first_serial_) {
    const NodeId id = original_->find(node);
    return id ? std::vector{id} : std::vector<NodeId>();
  }
  const std::size_t position = node.serial - first_serial_;
  return position < made_.size() ? made_[position] : std::vector<NodeId>();
}

NodeId Origins::first_of(const Node& node) const {
  const std::vector<NodeId> ids = of(node);
  return ids.empty() ? NodeId() : ids.front();
}

}  // namespace graphlens
