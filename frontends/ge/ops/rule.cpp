#include "frontends/ge/ops/rule.h"

#include <algorithm>

#include "core/ops/shapes.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/symbols.h"
#include "frontends/ge/ports.h"

namespace graphlens::ge {
namespace {

std::string list_of_ports(std::span<const Port> ports) {
  std::string text;
  for (const Port& port : ports) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", port.name);
    if (port.kind != PortKind::required) text += port.kind == PortKind::optional ? "?" : "...";
  }
  return text.empty() ? "none" : "only " + text;
}

void verify_port(OpContext& op, const Port& port, std::span<const Port* const> bound) {
  // The compiler turns constant inputs into attributes of their names.
  const bool may_lack = port.kind == PortKind::optional ||
                        (port.kind == PortKind::variadic && port.least == 0) ||
                        op.attribute(port.name) != nullptr;
  if (may_lack) return;
  const std::span<const Declaration> stated = op.node().details->input_ports;
  if (!std::ranges::contains(bound, &port)) {
    op.report({.code = Code::arity,
               .message = fmt::format("lacks its required input '{}'", port.name),
               .part = Part::op});
  }
  for (std::uint32_t slot = 0; slot < bound.size(); ++slot) {
    if (bound[slot] != &port || op.has_input(slot)) continue;
    if (slot < stated.size() && description_of(stated[slot]).kind == PortKind::optional) continue;
    op.report(
        {.code = Code::arity,
         .message = fmt::format("has nothing connected to input {} ({}), which is required", slot, port.name),
         .part = slot < op.input_count() ? Part::input : Part::op,
         .slot = slot < op.input_count() ? slot : 0});
    return;
  }
}

void verify_inputs(OpContext& op, std::span<const Port* const> bound) {
  const OpSchema& schema = op.schema();
  const std::span<const Declaration> stated = op.node().details->input_ports;
  for (const Port& port : schema.inputs) {
    if (op.findings().empty()) verify_port(op, port, bound);
  }
  for (std::uint32_t slot = 0; slot < op.input_count() && !schema.is_open && op.findings().empty(); ++slot) {
    // One that has a name is of a later release than the catalogue.
    if (bound[slot] != nullptr || !op.has_input(slot) ||
        (slot < stated.size() && !is_placeholder_name(stated[slot].name)))
      continue;
    op.report({.code = Code::arity,
               .message = fmt::format("reads '{}' as input {}, but {} takes {}", op.node().inputs[slot], slot,
                                      schema.name, list_of_ports(schema.inputs)),
               .part = Part::input,
               .slot = slot});
  }
}

/// Unknown, and no fault, if they do not fit: tiled layouts broadcast in ways of their own.
Shape broadcast_inputs(const OpContext& op) {
  Dims result;
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const Shape& shape = op.shape(slot);
    if (!shape) return std::nullopt;
    if (shape->size() > result.size()) result.insert(result.begin(), shape->size() - result.size(), Dim(1));
    for (std::size_t back = 1; back <= shape->size(); ++back) {
      const auto dim = broadcast(result[result.size() - back], (*shape)[shape->size() - back]);
      if (!dim) return std::nullopt;
      result[result.size() - back] = *dim;
    }
  }
  return result;
}

}  // namespace

void OpRule::operator()(OpContext& op) const {
  const Node& node = op.node();
  if (const Attribute* value = op.attribute("value");
      is_constant_op(node.op.text()) && value != nullptr && value->tensors().size() == 1) {
    op.output() = fact_of(*value->tensors().front());
    return;
  }
  if (is_fused(node)) return;

  const std::span<const Declaration> stated = node.details->input_ports;
  const std::vector<const Port*> bound =
      bind_ports(op.schema().inputs, stated, op.attributes(), std::max(op.input_count(), stated.size()));
  const bool is_lowered = is_compiled(node);
  if (!is_lowered) verify_inputs(op, bound);
  if (!op.findings().empty()) return;

  apply_symbols(op, bound, {.is_compiled = is_lowered, .accumulates = accumulates});
  if (is_lowered || op.input_count() == 0) return;
  for (std::size_t slot = 0; broadcasts && slot < op.output_count(); ++slot)
    op.set_shape(slot, broadcast_inputs(op));
  shapes(op);
}

}  // namespace graphlens::ge
