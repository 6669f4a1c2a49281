#include "core/support/components.h"

#include <algorithm>
#include <limits>

namespace graphlens {

// Tarjan's algorithm, with an explicit stack.
void for_each_component(const Dependencies& dependencies,
                        const std::function<void(std::span<const std::uint32_t>, bool)>& visit) {
  constexpr std::uint32_t unseen = 0;
  constexpr std::uint32_t done = std::numeric_limits<std::uint32_t>::max();
  struct Step {
    std::uint32_t vertex;
    std::uint32_t next_edge;
    std::uint32_t entered;
  };

  // For an open vertex: the lowest place on `open`, from 1, that it is known to reach.
  std::vector<std::uint32_t> low(dependencies.size(), unseen);
  std::vector<std::uint32_t> open;
  std::vector<Step> path;
  const auto enter = [&](std::uint32_t vertex) {
    open.push_back(vertex);
    low[vertex] = static_cast<std::uint32_t>(open.size());
    path.push_back({vertex, 0, low[vertex]});
  };

  for (std::uint32_t root = 0; root < dependencies.size(); ++root) {
    if (low[root] == unseen) enter(root);
    while (!path.empty()) {
      Step& step = path.back();
      const auto edges = dependencies.of(step.vertex);
      if (step.next_edge < edges.size()) {
        const std::uint32_t target = edges[step.next_edge];
        if (low[target] == unseen) {
          enter(target);
        } else {
          low[step.vertex] = std::min(low[step.vertex], low[target]);
          ++step.next_edge;
        }
        continue;
      }
      if (low[step.vertex] == step.entered) {
        const auto members = std::span(open).subspan(step.entered - 1);
        std::ranges::sort(members);
        visit(members, members.size() > 1 || std::ranges::contains(edges, step.vertex));
        for (const std::uint32_t member : members) low[member] = done;
        open.resize(step.entered - 1);
      }
      path.pop_back();
    }
  }
}

}  // namespace graphlens
