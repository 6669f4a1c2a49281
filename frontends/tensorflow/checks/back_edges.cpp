#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "core/support/components.h"
#include "frontends/tensorflow/checks/checks.h"

// Checks the edges out of NextIteration nodes, which inference and the `cycle` check skip.
namespace graphlens::tensorflow {
namespace {

bool is_next_iteration(const FlowGraph& graph, NodeId node) {
  return node && graph.kinds[node].flow == Flow::next_iteration;
}

/// Only a Merge can start without its back edge, and only if it has another input.
bool can_start_loop(const FlowGraph& graph, NodeId node) {
  return graph.kinds[node].flow == Flow::merge &&
         std::ranges::any_of(graph.index.inputs(node),
                             [&](ValueId value) { return !is_next_iteration(graph, graph.producer(value)); });
}

template <class Visit>
void for_each_awaited(const FlowGraph& graph, NodeId node, Visit visit) {
  const bool starts_loop = can_start_loop(graph, node);
  for (const ValueId value : graph.index.inputs(node)) {
    const NodeId producer = graph.producer(value);
    if (producer && !(starts_loop && is_next_iteration(graph, producer))) visit(producer);
  }
  for (const NodeId before : graph.index.control_inputs(node)) {
    if (before) visit(before);
  }
}

void report_endless_waits(const FlowGraph& graph, std::vector<Diagnostic>& found) {
  const Index& index = graph.index;
  const IdRange<NodeId> nodes = index[graph.id].nodes;
  Dependencies dependencies;
  for (const NodeId node : nodes) {
    dependencies.add_vertex();
    for_each_awaited(graph, node, [&](NodeId before) { dependencies.add_edge(nodes.position_of(before)); });
  }
  for_each_component(dependencies, [&](std::span<const std::uint32_t> members, bool is_cycle) {
    const auto next = std::ranges::find_if(
        members, [&](std::uint32_t member) { return is_next_iteration(graph, nodes[member]); });
    if (!is_cycle || next == members.end()) return;
    const NodeId first = nodes[members.front()];
    found.push_back({.code = Code::cycle,
                     .at = at_node(index, first),
                     .message = fmt::format(
                         "{} depends on itself through {}, and no Merge lets the first iteration start",
                         describe(index[first]), describe(index[nodes[*next]])),
                     .related = {{at_node(index, nodes[*next]), "the cycle is closed here"}},
                     .help = "A NextIteration must feed a Merge whose other input is the loop's Enter."});
  });
}

void check_carried_dtype(const FlowGraph& graph, NodeId merge, std::vector<Diagnostic>& found) {
  const Index& index = graph.index;
  const auto inputs = index.inputs(merge);
  const DType expected =
      index.outputs(merge).empty() ? DType::unknown : graph.analysis.type(index.outputs(merge)[0]).dtype;
  for (std::size_t slot = 0; slot < inputs.size() && expected != DType::unknown; ++slot) {
    const DType given = graph.analysis.type(inputs[slot]).dtype;
    if (!is_next_iteration(graph, graph.producer(inputs[slot])) || given == expected ||
        given == DType::unknown)
      continue;
    found.push_back(
        {.code = Code::type_mismatch,
         .at = at_node(index, merge, Part::input, slot),
         .message = fmt::format("{} carries {} around its loop, but {} brings back {}",
                                describe(index[merge]), expected, describe(index, inputs[slot]), given)});
  }
}

}  // namespace

void check_back_edges(const FlowGraph& graph, std::vector<Diagnostic>& found) {
  bool awaits_next_iteration = false;
  for (const NodeId node : graph.order) {
    for_each_awaited(graph, node,
                     [&](NodeId before) { awaits_next_iteration |= is_next_iteration(graph, before); });
    if (graph.kinds[node].flow == Flow::merge) check_carried_dtype(graph, node, found);
  }
  if (awaits_next_iteration) report_endless_waits(graph, found);
}

}  // namespace graphlens::tensorflow
