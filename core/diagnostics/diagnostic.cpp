#include "core/diagnostics/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/index/index.h"

namespace graphlens {
namespace {

/// The order in which a graph's parts are written.
int section_of(const Anchor& anchor) {
  switch (anchor.part) {
    case Part::header: return 0;
    case Part::graph_input: return 1;
    case Part::initializer: return 2;
    case Part::graph_output: return 4;
    default: return 3;
  }
}

}  // namespace

Anchor at_node(const Index& index, NodeId node, Part part, std::size_t slot) {
  Anchor anchor{
      .part = part, .graph = index.graph_of(node), .node = node, .slot = static_cast<std::uint32_t>(slot)};
  const Node& record = index[node];
  if (part == Part::input && slot < record.inputs.size()) anchor.value = record.inputs[slot];
  if (part == Part::output && slot < record.outputs.size()) anchor.value = record.outputs[slot];
  if (part == Part::control_input && slot < record.details->control_inputs.size())
    anchor.value = record.details->control_inputs[slot];
  return anchor;
}

Anchor at_value(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  if (entry.producer)
    return at_node(index, entry.producer, Part::output, index.outputs(entry.producer).position_of(value));
  const GraphEntry& graph = index[entry.graph];
  std::uint32_t slot = graph.values.position_of(value);
  if (entry.kind == ValueKind::input)
    return {.part = Part::graph_input, .graph = entry.graph, .slot = slot, .value = entry.name};
  // An initializer that is an input's default has no value of its own, so this one may stand further on.
  slot -= static_cast<std::uint32_t>(graph.inputs.size());
  while (graph.graph->initializers[slot] != entry.initializer) ++slot;
  return {.part = Part::initializer, .graph = entry.graph, .slot = slot, .value = entry.name};
}

Note definition_of(const Index& index, ValueId value, std::string_view how) {
  return {at_value(index, value), fmt::format("'{}' is {} here", index[value].name, how)};
}

void sort_diagnostics(std::vector<Diagnostic>& diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& diagnostic) {
    const Anchor& at = diagnostic.at;
    // No graph, which is the model's header, wraps round to first.
    return std::tuple(at.graph.index() + 1, section_of(at), at.node.index(), diagnostic.code);
  });
}

}  // namespace graphlens
