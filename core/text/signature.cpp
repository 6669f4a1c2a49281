#include "core/text/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/ir/description.h"
#include "core/text/literals.h"

namespace graphlens {
namespace {

std::string spell_formal(const Port& port) {
  if (port.kind == PortKind::required) return port.name;
  return port.name + (port.kind == PortKind::optional ? "?" : "...");
}

std::string_view known_as(const Declaration& port) {
  return (port.alias.empty() ? port.name : port.alias).text();
}

template <class Ports, class Spell>
std::string signature(std::string_view name, const Ports& inputs, const Ports& outputs, Spell spell) {
  return fmt::format("{}({}) -> {}", spell_name(name), fmt::join(std::views::transform(inputs, spell), ", "),
                     fmt::join(std::views::transform(outputs, spell), ", "));
}

}  // namespace

std::string signature_of(const OpSchema& schema) {
  return signature(schema.name, schema.inputs, schema.outputs, spell_formal);
}

std::string signature_of(const Function& function) {
  return signature(function.name.text(), function.body->inputs, function.body->outputs,
                   [](const Declaration* port) { return spell_name(known_as(*port)); });
}

std::string_view port_name(const Analysis& analysis, NodeId node, Part part, std::size_t slot) {
  const bool is_input = part == Part::input;
  const NodeDetails& details = *analysis.index()[node].details;
  if (const auto stated = is_input ? details.input_ports : details.output_ports;
      slot < stated.size() && !stated[slot].name.empty()) {
    return stated[slot].name.text();
  }
  if (const Function* callee = analysis.callee(node)) {
    const auto& ports = is_input ? callee->body->inputs : callee->body->outputs;
    return slot < ports.size() ? known_as(*ports[slot]) : "";
  }
  const OpSchema* schema = analysis.schema(node);
  if (schema == nullptr) return {};
  const Node& record = analysis.index()[node];
  const Port* port =
      is_input
          ? port_at(schema->inputs, record.attributes, slot, std::max(record.inputs.size(), slot + 1)).port
          : port_at(schema->outputs, record.attributes, slot, std::max(record.outputs.size(), slot + 1)).port;
  return port != nullptr ? std::string_view(port->name) : "";
}

PortKind port_kind(const Analysis& analysis, NodeId node, Part part, std::size_t slot) {
  const NodeDetails& details = *analysis.index()[node].details;
  const TensorDescription* stated =
      (part == Part::input ? details.input_ports : details.output_ports)[slot].description;
  if (stated != nullptr && stated->kind != PortKind::required) return stated->kind;
  const OpSchema* schema = analysis.schema(node);
  if (schema == nullptr) return PortKind::required;
  const std::string_view name = port_name(analysis, node, part, slot);
  const std::vector<Port>& ports = part == Part::input ? schema->inputs : schema->outputs;
  auto port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end()) {
    port = std::ranges::find_if(ports, [&](const Port& each) {
      return each.kind == PortKind::variadic && name.starts_with(each.name);
    });
  }
  return port != ports.end() ? port->kind : PortKind::required;
}

}  // namespace graphlens
