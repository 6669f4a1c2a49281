#include "core/index/order.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/checks/checks.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"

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
                        .help = "No order of the nodes can run this. Rewire one of these inputs."};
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

struct EarlyRead {
  NodeId reader;
  ValueId value;
};

/// Reads of a later node's output, apart from those that only close a cycle.
std::vector<EarlyRead> early_reads(const Index& index, GraphId graph, const Ordering& ordering) {
  const IdRange<NodeId> nodes = index[graph].nodes;
  std::vector<bool> is_on_cycle(nodes.size());
  for (const auto& cycle : ordering.cycles) {
    for (const NodeId node : cycle) is_on_cycle[nodes.position_of(node)] = true;
  }
  std::vector<EarlyRead> reads;
  for (const NodeId node : nodes) {
    for (const auto values : {index.inputs(node), index.captures(node)}) {
      for (const ValueId value : values) {
        const NodeId producer = value && index[value].graph == graph ? index[value].producer : NodeId();
        if (!producer || producer < node ||
            (is_on_cycle[nodes.position_of(node)] && is_on_cycle[nodes.position_of(producer)]))
          continue;
        reads.push_back({node, value});
      }
    }
  }
  return reads;
}

/// One fault for the graph, since one sort cures it.
Diagnostic report_unsorted(const Index& index, GraphId graph, const std::vector<EarlyRead>& reads,
                           bool can_be_sorted) {
  const auto [reader, value] = reads.front();
  const auto inputs = index.inputs(reader);
  const auto slot = static_cast<std::size_t>(std::ranges::find(inputs, value) - inputs.begin());
  Diagnostic diagnostic{
      .code = Code::unsorted_nodes,
      .at = slot < inputs.size() ? at_node(index, reader, Part::input, slot) : at_node(index, reader),
      .message =
          fmt::format("{} reads '{}' before {} produces it", describe(index[reader]), index[value].name,
                      index[index[value].producer].name.empty() ? "a later node" : describe(index, value)),
      .related = {{at_value(index, value),
                   fmt::format("'{}' is produced here, further on", index[value].name)}},
      .quirk = quirks::unsorted_nodes};
  diagnostic.at.value = index[value].name;
  if (reads.size() > 1)
    diagnostic.message += fmt::format(" ({} reads in this graph come too early)", reads.size());
  for (std::size_t i = 1; i < std::min<std::size_t>(reads.size(), 4); ++i) {
    diagnostic.related.push_back({at_node(index, reads[i].reader),
                                  fmt::format("{} reads '{}' too early", describe(index[reads[i].reader]),
                                              index[reads[i].value].name)});
  }
  if (can_be_sorted)
    diagnostic.fixes.push_back({.title = "Sort the nodes", .safe = true, .edit = edit::SortNodes{graph}});
  return diagnostic;
}

}  // namespace

void check_order(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const GraphId graph : index.graphs()) {
    if (!index[graph].has_back_edges) continue;
    const Ordering ordering = order_nodes(index, graph);
    for (const auto& cycle : ordering.cycles) found.push_back(report_cycle(index, cycle));
    if (!index.model().dialect->wiring_rules().nodes_must_be_sorted) continue;
    if (const auto reads = early_reads(index, graph, ordering); !reads.empty()) {
      found.push_back(
          report_unsorted(index, graph, reads, ordering.cycles.empty() && !index.has_ambiguous_outputs()));
    }
  }
}

}  // namespace graphlens
