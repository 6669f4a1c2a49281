#include <fmt/format.h>

#include <algorithm>

#include "core/diagnostics/check.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "core/index/order.h"

namespace graphlens {
namespace {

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
      .quirk = graph == main_graph ? quirks::unsorted_nodes : quirks::unsorted_subgraph};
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

void check_node_order(const CheckContext& context) {
  const Index& index = context.index;
  if (!index.rules().nodes_must_be_sorted) return;
  for (const GraphId graph : index.graphs()) {
    if (!index[graph].has_back_edges) continue;
    const Ordering ordering = order_nodes(index, graph);
    const auto reads = early_reads(index, graph, ordering);
    const bool can_be_sorted = ordering.cycles.empty() && !index.has_ambiguous_outputs();
    if (!reads.empty()) context.found.push_back(report_unsorted(index, graph, reads, can_be_sorted));
  }
}

}  // namespace

constexpr Check checks::unsorted_nodes{
    .summary = "A node is listed before the node that produces its input.",
    .meaning =
        "ONNX requires the nodes of a graph to stand in an order in which they can run. Here the "
        "wiring is sound and only the order is wrong, typically because a new node was appended at "
        "the end. Some runtimes sort the nodes themselves; with such a `--target` this is a warning.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  y = Neg(h)
  h = Relu(x)
}
)",
    .fault = "y = Neg(h)\n  h = Relu(x)",
    .mend = "h = Relu(x)\n  y = Neg(h)",
    .cure = "`graphlens fix` sorts the nodes.",
    .run = check_node_order};

}  // namespace graphlens
