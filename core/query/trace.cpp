#include "core/query/trace.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace graphlens {
namespace {

template <class Visit>
void for_each_predecessor(const Index& index, NodeId node, Visit visit) {
  const auto visit_source = [&](ValueId value) {
    if (!value) return;
    const ValueEntry& entry = index[value];
    const NodeId source = entry.kind == ValueKind::input ? index[entry.graph].owner : entry.producer;
    if (source) visit(source);
  };
  std::ranges::for_each(index.inputs(node), visit_source);
  for (const GraphId graph : index.subgraphs(node)) std::ranges::for_each(index[graph].outputs, visit_source);
  for (const NodeId before : index.control_inputs(node)) {
    if (before) visit(before);
  }
  // In some formats a subgraph's inputs and outputs are nodes.
  const NodeId owner = index[index.graph_of(node)].owner;
  if (owner && index.role(node) == NodeRole::input) visit(owner);
  for (const GraphId graph : index.subgraphs(node)) {
    for (const NodeId inner : index[graph].nodes) {
      if (index.role(inner) == NodeRole::output) visit(inner);
    }
  }
}

/// The edges of `for_each_predecessor`, the other way round.
class Successors {
 public:
  explicit Successors(const Index& index) : starts_(index.nodes().size() + 1) {
    for (const NodeId node : index.nodes()) {
      for_each_predecessor(index, node, [&](NodeId before) { ++starts_[before.index()]; });
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    nodes_.resize(starts_.back());
    for (std::size_t i = index.nodes().size(); i-- > 0;) {
      for_each_predecessor(index, NodeId(i),
                           [&](NodeId before) { nodes_[--starts_[before.index()]] = NodeId(i); });
    }
  }

  [[nodiscard]] std::span<const NodeId> of(NodeId node) const {
    return std::span(nodes_).subspan(starts_[node.index()],
                                     starts_[node.index() + 1] - starts_[node.index()]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<NodeId> nodes_;
};

/// A breadth-first search.
class Search {
 public:
  explicit Search(const Index& index) : index_(index), reached_from_(index.nodes().size()) {}

  /// A value that no node produces has only its readers.
  void start_at(Entity start) {
    if (start.node) {
      reach(start.node, start.node, 0);
      return;
    }
    for (const Use use : index_.uses(start.value)) reach(use.node, use.node, 1);
  }

  template <class ForEachNeighbour>
  void spread(std::size_t most_edges, ForEachNeighbour for_each_neighbour) {
    // The list is the queue: it grows meanwhile.
    for (std::size_t next = 0; next < found_.size();) {
      const TracedNode from = found_[next++];
      if (static_cast<std::size_t>(from.distance) >= most_edges) return;
      for_each_neighbour(from.node, [&](NodeId node) { reach(node, from.node, from.distance + 1); });
    }
  }

  void spread_down(std::size_t most_edges) {
    const Successors successors(index_);
    spread(most_edges, [&](NodeId node, auto visit) { std::ranges::for_each(successors.of(node), visit); });
  }

  [[nodiscard]] const std::vector<TracedNode>& found() const { return found_; }
  /// No id if the node was not reached, and the node itself where the search began.
  [[nodiscard]] NodeId reached_from(NodeId node) const { return reached_from_[node]; }

 private:
  void reach(NodeId node, NodeId from, std::int64_t distance) {
    if (reached_from_[node]) return;
    reached_from_[node] = from;
    found_.push_back({node, distance});
  }

  const Index& index_;
  IdVector<NodeId, NodeId> reached_from_;
  std::vector<TracedNode> found_;
};

std::vector<TracedNode> path_downstream(const Index& index, Entity from, Entity to) {
  if (!to.node) return {};
  Search search(index);
  search.start_at(from);
  search.spread_down(index.nodes().size());
  if (!search.reached_from(to.node)) return {};

  std::vector<TracedNode> path{*std::ranges::find(search.found(), to.node, &TracedNode::node)};
  while (search.reached_from(path.back().node) != path.back().node) {
    path.push_back({search.reached_from(path.back().node), path.back().distance - 1});
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace

std::vector<TracedNode> neighbourhood(const Index& index, Entity start, std::size_t up, std::size_t down) {
  Search below(index);
  if (start.node || down > 0) below.start_at(start);
  if (down > 0) below.spread_down(down);
  std::vector<TracedNode> nodes = below.found();
  if (!start.node) return nodes;

  Search above(index);
  above.start_at(start);
  above.spread(up, [&](NodeId node, auto visit) { for_each_predecessor(index, node, visit); });
  for (const TracedNode& found : above.found()) {
    if (!below.reached_from(found.node)) nodes.push_back({found.node, -found.distance});
  }
  std::ranges::stable_sort(nodes, {}, [](const TracedNode& traced) { return std::abs(traced.distance); });
  return nodes;
}

std::vector<TracedNode> path_between(const Index& index, Entity start, Entity end) {
  std::vector<TracedNode> path = path_downstream(index, start, end);
  if (!path.empty()) return path;
  path = path_downstream(index, /*from=*/end, /*to=*/start);
  const std::int64_t length = path.empty() ? 0 : path.back().distance;
  for (TracedNode& step : path) step.distance -= length;
  return path;
}

}  // namespace graphlens
