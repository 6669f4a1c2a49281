#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "frontends/ge/checks/checks.h"
#include "frontends/ge/fields.h"
#include "frontends/ge/ports.h"

namespace graphlens::ge {
namespace {

std::optional<std::size_t> impossible_axis(const Declaration& port) {
  const auto found = std::ranges::find_if(
      port.type.dims, [](const DeclaredDim& dim) { return dim.size.value_or(0) < unknown_rank; });
  return found != port.type.dims.end() ? std::optional<std::size_t>(found - port.type.dims.begin())
                                       : std::nullopt;
}

/// Null if the value has none.
const Declaration* producing_port(const Index& index, ValueId value) {
  const NodeId producer = value ? index[value].producer : NodeId();
  if (!producer) return nullptr;
  const std::span<const Declaration> ports = index[producer].details->output_ports;
  const std::size_t slot = index.outputs(producer).position_of(value);
  return slot < ports.size() ? &ports[slot] : nullptr;
}

/// Reports a node once, and not if it only copied the shape from its producer.
void check_dims(const Index& index, NodeId node, std::vector<Diagnostic>& found) {
  const Node& record = index[node];
  for (const Part side : {Part::input, Part::output}) {
    const bool is_input = side == Part::input;
    const std::span<const Declaration> ports =
        is_input ? record.details->input_ports : record.details->output_ports;
    for (std::size_t slot = 0; slot < ports.size(); ++slot) {
      const auto axis = impossible_axis(ports[slot]);
      if (!axis) continue;
      const bool is_listed = slot < (is_input ? record.inputs : record.outputs).size();
      const Declaration* source =
          is_input && is_listed ? producing_port(index, index.inputs(node)[slot]) : nullptr;
      if (source != nullptr && impossible_axis(*source)) return;
      found.push_back(
          {.code = Code::invalid_shape,
           .at = is_listed ? at_node(index, node, side, slot) : at_node(index, node),
           .message = fmt::format("{} gives axis {} of {} {} the size {}", describe(record), *axis,
                                  is_input ? "input" : "output", slot, *ports[slot].type.dims[*axis].size),
           .help = "A size is 0 or more, -1 if it is unknown, or -2 if even the rank is."});
      return;
    }
  }
}

/// GE cannot load such an edge.
void check_port_count(const Index& index, NodeId node, std::vector<Diagnostic>& found) {
  const Node& record = index[node];
  const std::size_t described = record.details->input_ports.size();
  for (std::size_t slot = described; described > 0 && slot < record.inputs.size(); ++slot) {
    if (record.inputs[slot].empty()) continue;
    found.push_back(
        {.code = Code::arity,
         .at = at_node(index, node, Part::input, slot),
         .message = fmt::format("{} reads '{}' as input {}, but describes only {} input{}", describe(record),
                                record.inputs[slot], slot, described, described == 1 ? "" : "s"),
         .help = "Each input needs an input_desc."});
    return;
  }
}

}  // namespace

void check_dimensions(const Analysis& analysis, std::vector<Diagnostic>& found) {
  for (const NodeId node : analysis.index().nodes()) check_dims(analysis.index(), node, found);
}

void check_descriptor_counts(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  std::vector<bool> has_wrong_arity(index.nodes().size());
  for (const Diagnostic& diagnostic : found) {
    if (diagnostic.code == Code::arity && diagnostic.at.node)
      has_wrong_arity[diagnostic.at.node.index()] = true;
  }
  for (const NodeId node : index.nodes()) {
    if (!has_wrong_arity[node.index()]) check_port_count(index, node, found);
  }
}

}  // namespace graphlens::ge
