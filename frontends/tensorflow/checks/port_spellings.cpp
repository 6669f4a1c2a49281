#include <fmt/format.h>

#include <unordered_map>

#include "core/index/labels.h"
#include "core/ir/port_name.h"
#include "frontends/tensorflow/checks/checks.h"
#include "frontends/tensorflow/reader/record_parser.h"

namespace graphlens::tensorflow {
namespace {

/// The reader resolves `a` and `a:1` in a function too, so that what follows is still checked.
void check_port_spelling(const Index& index, std::string_view written, ValueId value, Anchor at,
                         std::vector<Diagnostic>& found) {
  if (!value || !index[value].producer || index[value].is_ambiguous) return;
  if (index[value].name != value_named(written)) return;
  const Node& producer = index[index[value].producer];
  std::string help = "A function's body names an output as node:port:position.";
  if (const OpDef* def = find_op_def(producer.op.text())) {
    const PortSlot place = port_at(def->outputs, producer.attributes, split_port(written).port);
    if (place.port != nullptr)
      help += fmt::format(" Write '{}:{}:{}'.", producer.name, place.port->name, place.position);
  }
  at.value = index[value].name;
  const std::string subject =
      at.node ? describe(index[at.node]) : fmt::format("function '{}'", index[at.graph].graph->name);
  found.push_back({.code = at.node ? Code::unresolved_input : Code::unresolved_output,
                   .at = at,
                   .message = fmt::format("{} {} '{}', which names no port of {}", subject,
                                          at.node ? "reads" : "returns", written, describe(producer)),
                   .help = std::move(help)});
}

void check_input_spellings(const Index& index, NodeId node, std::vector<Diagnostic>& found) {
  std::size_t slot = 0;
  for (const std::string_view written : all_in(index[node].encoded, node_field::input)) {
    if (written.starts_with('^') || slot == index.inputs(node).size()) continue;
    check_port_spelling(index, written, index.inputs(node)[slot], at_node(index, node, Part::input, slot),
                        found);
    ++slot;
  }
}

}  // namespace

void check_port_spellings(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const GraphId graph : index.graphs()) {
    const GraphEntry& entry = index[graph];
    if (entry.function == nullptr) continue;
    for (const NodeId node : entry.nodes) check_input_spellings(index, node, found);
    std::unordered_map<std::string_view, std::string_view> returned;
    for (const std::string_view ret : all_in(entry.function->encoded, function_field::ret))
      returned.insert(proto::parse_entry(ret));
    for (std::uint32_t slot = 0; slot < entry.outputs.size(); ++slot) {
      check_port_spelling(index, returned[entry.graph->outputs[slot]->alias.text()], entry.outputs[slot],
                          {.part = Part::graph_output, .graph = graph, .slot = slot}, found);
    }
  }
}

}  // namespace graphlens::tensorflow
