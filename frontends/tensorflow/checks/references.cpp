#include <fmt/format.h>

#include "core/index/labels.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {
namespace {

bool is_surely_a_value(const Index& index, const NodeKinds& kinds, ValueId value) {
  const NodeId producer = value && !index[value].is_ambiguous ? index[value].producer : NodeId();
  if (!producer || kinds[producer].def == nullptr || !index[producer].domain.empty()) return false;
  const PortSlot place = port_at(kinds[producer].def->outputs, index[producer].attributes,
                                 index.outputs(producer).position_of(value));
  return place.port != nullptr && !place.port->is_reference;
}

}  // namespace

void check_references(const Analysis& analysis, const NodeKinds& kinds, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const NodeId node : index.nodes()) {
    if (!kinds[node].takes_reference || !index[node].domain.empty()) continue;
    const std::vector<Port>& ports = kinds[node].def->inputs;
    const auto inputs = index.inputs(node);
    if (tensor_count(ports, index[node].attributes) != inputs.size()) continue;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      const Port& port = *port_at(ports, index[node].attributes, slot).port;
      if (!port.is_reference || !is_surely_a_value(index, kinds, inputs[slot])) continue;
      found.push_back(
          {.code = Code::type_mismatch,
           .at = at_node(index, node, Part::input, slot),
           .message = fmt::format("{} needs a reference to a variable as input {} ({}), but {} gives a value",
                                  describe(index[node]), slot, port.name, describe(index, inputs[slot])),
           .help =
               "Freezing leaves this behind where it makes a Const of a variable that is still written to. "
               "Export the graph for inference, without its updates."});
      break;
    }
  }
}

}  // namespace graphlens::tensorflow
