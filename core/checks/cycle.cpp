#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/diagnostics/check.h"
#include "core/index/labels.h"
#include "core/index/order.h"

namespace graphlens {
namespace {

constexpr std::size_t most_listed = 12;

/// The shortest way from the first of these nodes back to itself, in the direction that values flow.
std::vector<NodeId> shortest_cycle(const Index& index, const std::vector<NodeId>& members) {
  const NodeId start = members.front();
  std::unordered_map<std::uint32_t, NodeId> feeds;
  for (std::deque<NodeId> queue{start}; !feeds.contains(start.index()); queue.pop_front()) {
    const NodeId reader = queue.front();
    index.for_each_dependency(reader, [&](NodeId source) {
      if (index.role(source) != NodeRole::back_edge && std::ranges::binary_search(members, source) &&
          feeds.emplace(source.index(), reader).second)
        queue.push_back(source);
    });
  }
  std::vector<NodeId> cycle{start};
  for (NodeId next = feeds[start.index()]; next != start; next = feeds[next.index()]) cycle.push_back(next);
  return cycle;
}

std::string short_label(const Node& node) {
  if (!node.name.empty()) return std::string(node.name.text());
  return fmt::format("{}({})", node.op, node.outputs.empty() ? Name() : node.outputs.front());
}

Diagnostic report_cycle(const Index& index, const std::vector<NodeId>& members) {
  const std::vector<NodeId> cycle = shortest_cycle(index, members);
  const NodeId start = cycle.front();
  Diagnostic diagnostic{.code = Code::cycle,
                        .at = at_node(index, start),
                        .help = "None of these nodes can run first. Rewire one of these inputs."};
  std::string path;
  for (std::size_t i = 0; i < std::min(cycle.size(), most_listed); ++i) {
    path += short_label(index[cycle[i]]) + " -> ";
    if (i > 0)
      diagnostic.related.push_back(
          {at_node(index, cycle[i]),
           fmt::format("{} waits for {}", describe(index[cycle[i]]), describe(index[cycle[i - 1]]))});
  }
  if (cycle.size() > most_listed) {
    path += fmt::format("({} more) -> ", cycle.size() - most_listed);
    diagnostic.related.push_back(
        {at_node(index, cycle.back()), fmt::format("{} closes the cycle", describe(index[cycle.back()]))});
  }
  diagnostic.message =
      fmt::format("{} depends on itself: {}{}", describe(index[start]), path, short_label(index[start]));
  return diagnostic;
}

void check_cycles(const CheckContext& context) {
  const Index& index = context.index;
  for (const GraphId graph : index.graphs()) {
    if (!index[graph].has_back_edges) continue;
    for (const auto& cycle : order_nodes(index, graph).cycles)
      context.found.push_back(report_cycle(index, cycle));
  }
}

}  // namespace

constexpr Check checks::cycle{
    .summary = "Nodes depend on each other in a cycle.",
    .meaning =
        "No order of the nodes lets each run after its inputs are ready. The error stands at the "
        "cycle's first node in the file, and lists the cycle. It often comes from inserting a node "
        "after a value and then redirecting all of that value's readers, the new node too. Functions "
        "that call themselves, directly or through others, are a cycle too. Control edges count; a "
        "cycle through a loop's NextIteration is no fault.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  a = Add(x, b)
  b = Relu(a)
  y = Neg(b)
}
)",
    .fault = "Add(x, b)",
    .mend = "Add(x, x)",
    .cure = "Reconnect the input that points backwards. A real recurrence needs a Loop or a Scan.",
    .run = check_cycles};

}  // namespace graphlens
