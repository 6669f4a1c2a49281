#include "core/view/ordering.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace graphlens::view {
namespace {

using Pair = std::pair<std::uint32_t, std::uint32_t>;

/// With an edge from each pair's first to its second, in the pairs' order.
Dependencies graph_of(std::size_t size, std::span<const Pair> pairs) {
  std::vector<std::uint32_t> next(size + 1);
  for (const Pair& pair : pairs) ++next[pair.first + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::uint32_t> targets(pairs.size());
  for (const Pair& pair : pairs) targets[next[pair.first]++] = pair.second;

  Dependencies graph;
  for (std::size_t vertex = 0, at = 0; vertex < size; ++vertex) {
    graph.add_vertex();
    for (; at < next[vertex]; ++at) graph.add_edge(targets[at]);
  }
  return graph;
}

Dependencies reversed(const Dependencies& graph) {
  std::vector<Pair> pairs;
  for (std::uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    for (const std::uint32_t target : graph.of(vertex)) pairs.emplace_back(target, vertex);
  }
  return graph_of(graph.size(), pairs);
}

/// Lists vertices after what they depend on, each once.
class PostOrder {
 public:
  explicit PostOrder(const Dependencies& dependencies)
      : dependencies_(&dependencies), is_seen_(dependencies.size()) {}

  void add(VertexId root) {
    enter(root.index());
    while (!path_.empty()) {
      const std::uint32_t vertex = path_.back().first;
      const auto sources = dependencies_->of(vertex);
      if (const std::uint32_t next = path_.back().second++; next < sources.size()) {
        enter(sources[next]);
      } else {
        order_.emplace_back(vertex);
        path_.pop_back();
      }
    }
  }

  std::vector<VertexId> take() { return std::move(order_); }

 private:
  void enter(std::uint32_t vertex) {
    if (!is_seen_[vertex]) path_.emplace_back(vertex, 0);
    is_seen_[vertex] = true;
  }

  const Dependencies* dependencies_;
  std::vector<bool> is_seen_;
  std::vector<Pair> path_;
  std::vector<VertexId> order_;
};

}  // namespace

Dependencies dependencies_of(const Flow& flow) {
  std::vector<Pair> pairs;
  pairs.reserve(flow.links().size());
  for (const Link& link : flow.links()) {
    if (const VertexId reader = flow.within(link.to, flow[link.from].graph)) {
      pairs.emplace_back(reader.index(), link.from.index());
    }
  }
  return graph_of(flow.vertices().size(), pairs);
}

std::vector<VertexId> drawing_order(const Flow& flow, const Dependencies& dependencies) {
  PostOrder order(dependencies);
  const auto add_each = [&](auto is_wanted) {
    for (const VertexId id : flow.vertices()) {
      if (!flow[id].is_label && is_wanted(id)) order.add(id);
    }
  };
  std::vector<bool> is_constant(flow.vertices().size());
  add_each([&](VertexId id) { return flow[id].kind == BoxKind::input; });
  add_each([&](VertexId id) {
    if (!flow[id].node) return false;
    const auto sources = dependencies.of(id.index());
    is_constant[id.index()] =
        std::ranges::all_of(sources, [&](std::uint32_t source) -> bool { return is_constant[source]; });
    return !is_constant[id.index()];
  });
  add_each([&](VertexId id) { return flow[id].kind == BoxKind::node; });
  add_each([&](VertexId id) { return flow[id].kind == BoxKind::output; });
  return order.take();
}

Neighbourhood neighbourhood_of(const Dependencies& dependencies, VertexId centre, std::size_t radius,
                               std::size_t limit) {
  const Dependencies readers = reversed(dependencies);
  const std::array directions{&dependencies, &readers};
  std::array<std::vector<std::uint32_t>, 2> frontiers{{{centre.index()}, {centre.index()}}};
  std::vector<bool> is_taken(dependencies.size());
  is_taken[centre.index()] = true;
  Neighbourhood found{.vertices = {centre}};
  for (std::size_t step = 0; step < 2 * radius; ++step) {
    std::vector<std::uint32_t>& frontier = frontiers.at(step % 2);
    for (const std::uint32_t vertex : std::exchange(frontier, {})) {
      for (const std::uint32_t next : directions.at(step % 2)->of(vertex)) {
        if (is_taken[next]) continue;
        found.is_cut_short = found.vertices.size() >= limit;
        if (found.is_cut_short) return found;
        is_taken[next] = true;
        found.vertices.emplace_back(next);
        frontier.push_back(next);
      }
    }
  }
  return found;
}

}  // namespace graphlens::view
