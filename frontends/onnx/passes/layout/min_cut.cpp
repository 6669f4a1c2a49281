#include "frontends/onnx/passes/layout/min_cut.h"

#include <limits>

// Dinic's maximum flow, on a network in which each group is one edge with room for one unit.
namespace graphlens::onnx::passes {
namespace {

constexpr std::uint32_t unreachable = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint32_t unbounded = unreachable / 2;

}  // namespace

MinCut::Vertex MinCut::add_vertex() {
  edges_from_.emplace_back();
  return static_cast<Vertex>(edges_from_.size() - 1);
}

void MinCut::add_edge(Vertex from, Vertex to, std::uint32_t room) {
  edges_from_[from].push_back(static_cast<std::uint32_t>(edges_.size()));
  edges_.push_back({to, room});
  edges_from_[to].push_back(static_cast<std::uint32_t>(edges_.size()));
  edges_.push_back({from, 0});
}

void MinCut::add_group(std::span<const Vertex> members) {
  const Vertex entry = add_vertex();
  const Vertex exit = add_vertex();
  add_edge(entry, exit, 1);
  for (const Vertex member : members) {
    add_edge(member, entry, unbounded);
    add_edge(exit, member, unbounded);
  }
}

std::vector<std::uint32_t> MinCut::distances_to_sink() const {
  std::vector<std::uint32_t> distances(edges_from_.size(), unreachable);
  distances[sink] = 0;
  std::vector<Vertex> queue{sink};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const std::uint32_t edge : edges_from_[queue[next]]) {
      const Vertex other = edges_[edge].to;
      if (edges_[edge ^ 1U].room == 0 || distances[other] != unreachable) continue;
      distances[other] = distances[queue[next]] + 1;
      queue.push_back(other);
    }
  }
  return distances;
}

void MinCut::fill_shortest_paths(const std::vector<std::uint32_t>& distances) {
  std::vector<std::uint32_t> tried(edges_from_.size());
  std::vector<std::uint32_t> path;
  while (true) {
    const Vertex at = path.empty() ? source : edges_[path.back()].to;
    if (at == sink) {
      for (const std::uint32_t edge : path) {
        --edges_[edge].room;
        ++edges_[edge ^ 1U].room;
      }
      path.clear();
    } else if (tried[at] < edges_from_[at].size()) {
      const std::uint32_t edge = edges_from_[at][tried[at]];
      if (edges_[edge].room > 0 && distances[edges_[edge].to] == distances[at] - 1) {
        path.push_back(edge);
      } else {
        ++tried[at];
      }
    } else if (path.empty()) {
      return;
    } else {
      ++tried[edges_[path.back() ^ 1U].to];
      path.pop_back();
    }
  }
}

std::vector<bool> MinCut::solve() {
  std::vector<std::uint32_t> distances = distances_to_sink();
  for (; distances[source] != unreachable; distances = distances_to_sink()) fill_shortest_paths(distances);
  std::vector<bool> sides(distances.size());
  for (std::size_t vertex = 0; vertex < sides.size(); ++vertex)
    sides[vertex] = distances[vertex] == unreachable;
  return sides;
}

}  // namespace graphlens::onnx::passes
