#include "core/ops/verify.h"

#include <algorithm>
#include <limits>
#include <string>

#include "core/diagnostics/quirks.h"
#include "core/ops/dialect.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

std::string count_range(std::size_t least, std::size_t most) {
  if (least == most) return fmt::to_string(least);
  return most == unbounded ? fmt::format("at least {}", least) : fmt::format("{} to {}", least, most);
}

std::string port_list(const std::vector<Port>& ports) {
  std::string text;
  for (const Port& port : ports) {
    text += fmt::format("{}{}", text.empty() ? " (" : ", ", port.name);
    if (port.kind != PortKind::required) text += port.kind == PortKind::optional ? "?" : "...";
  }
  return text.empty() ? text : text + ")";
}

void verify_ports(OpContext& op, const std::vector<Port>& ports, std::size_t count, Part part) {
  const std::string_view side = part == Part::input ? "input" : "output";
  std::size_t least = 0;
  std::size_t most = op.schema().is_open ? unbounded : ports.size();
  for (std::size_t slot = 0; slot < ports.size(); ++slot) {
    if (ports[slot].kind == PortKind::required) least = slot + 1;
    if (ports[slot].kind == PortKind::variadic) least = slot + ports[slot].least, most = unbounded;
  }
  if (count < least || count > most) {
    op.report({.code = Code::arity,
               .message = fmt::format("has {} {}{}, but {} takes {}{}", count, side, count == 1 ? "" : "s",
                                      label_of(op.schema()), count_range(least, most), port_list(ports)),
               .part = count > most ? part : Part::op,
               .slot = count > most ? static_cast<std::uint32_t>(most) : 0});
    return;
  }
  for (std::uint32_t slot = 0; slot < std::min(count, ports.size()); ++slot) {
    if (ports[slot].kind != PortKind::required ||
        (part == Part::input ? op.has_input(slot) : op.has_output(slot)))
      continue;
    op.report(
        {.code = Code::arity,
         .message = fmt::format("leaves {} {} ({}) empty, but it is required", side, slot, ports[slot].name),
         .part = part,
         .slot = slot});
  }
}

void report_unknown_attribute(OpContext& op, std::string_view name, const Dialect& dialect) {
  const OpSchema& schema = op.schema();
  std::string cause = dialect.attribute_history(schema, name);
  if (cause.empty()) {
    Speller speller(name);
    for (const AttributeSchema& known : schema.attributes) speller.consider(known.name);
    cause = did_you_mean(speller);
  } else {
    cause = ": " + cause;
  }
  Finding finding = op.attribute_finding(name, "");
  finding.message =
      fmt::format("has attribute '{}', which {} does not take{}", name, label_of(schema), cause);
  op.report(std::move(finding));
}

/// A required attribute that stands there misspelt is one fault, not two.
bool is_misspelt(const OpContext& op, const AttributeSchema& missing) {
  return std::ranges::any_of(op.attributes(), [&](const Attribute& attribute) {
    Speller speller(attribute.name.text());
    speller.consider(missing.name);
    return op.schema().attribute(attribute.name.text()) == nullptr && !speller.nearest().empty();
  });
}

std::string allowed_types(const TypeSet& allowed) {
  if (allowed.tensors.empty()) {
    return allowed.containers.size() == 1 ? format_as(allowed.containers.front())
                                          : "certain sequences, maps or optionals";
  }
  return format_as(allowed.tensors);
}

void report_disallowed_input(OpContext& op, std::size_t slot, const Port& port, const TypeSet& allowed,
                             const Type* bound) {
  const Type& type = op.input(slot).type;
  DType cure = bound != nullptr ? bound->dtype : allowed.tensors.only();
  const DType usual =
      is_integer(type.dtype) && allowed.tensors.contains(DType::int64) ? DType::int64 : DType::float32;
  if (cure == DType::unknown && allowed.tensors.contains(usual)) cure = usual;
  op.report({.code = port.wrong_type,
             .message = fmt::format("is given '{}', which is {}, as input {} ({}), but {} takes {} there",
                                    op.node().inputs[slot], without_shapes(type), slot, port.name,
                                    label_of(op.schema()), allowed_types(allowed)),
             .blames = {Blame::dtype(slot)},
             .cast_to = type.is_tensor() ? cure : DType::unknown});
}

/// `first` is the type of an earlier input.
void report_mixed_inputs(OpContext& op, std::size_t slot, const Port& port, const Type& first) {
  const Type& type = op.input(slot).type;
  std::size_t first_slot = 0;
  while (&op.input(first_slot).type != &first) ++first_slot;
  // The cast that is offered keeps fractions.
  const bool casts_first = is_float(type.dtype) && !is_float(first.dtype);
  const std::size_t cast = casts_first ? first_slot : slot;
  const std::size_t kept = casts_first ? slot : first_slot;
  op.report({.code = port.wrong_type,
             .message = fmt::format("needs inputs of one type, but '{}' is {} and '{}' is {}",
                                    op.node().inputs[first_slot], without_shapes(first),
                                    op.node().inputs[slot], without_shapes(type)),
             .blames = {Blame::dtype(cast), Blame::dtype(kept)},
             .cast_to = type.is_tensor() && first.is_tensor() ? op.dtype(kept) : DType::unknown});
}

}  // namespace

void verify_arity(OpContext& op, const Dialect& dialect) {
  verify_ports(op, op.schema().inputs, op.input_count(), Part::input);
  // A file that names no outputs shows only those that are read.
  if (dialect.wiring_rules().omits_unread_outputs &&
      op.output_count() <= std::max<std::size_t>(op.schema().outputs.size(), 1))
    return;
  verify_ports(op, op.schema().outputs, op.output_count(), Part::output);
}

void verify_attributes(OpContext& op, const Dialect& dialect) {
  const OpSchema& schema = op.schema();
  const bool takes_any = schema.is_open || schema.takes_any_attribute;
  // Each finding searches the attributes, and no real node has so many faults.
  constexpr std::size_t most_findings = 100;
  std::size_t findings = 0;
  for (const Attribute& attribute : op.attributes()) {
    if (findings == most_findings) break;
    const std::string_view name = attribute.name.text();
    const AttributeSchema* expected = schema.attribute(name);
    const auto report = [&](std::string_view problem) {
      ++findings;
      Finding finding = op.attribute_finding(name, "");
      finding.message = fmt::format("has attribute '{}', which {}", name, problem);
      op.report(std::move(finding));
    };
    if (!attribute.flaw.empty()) {
      report(attribute.flaw);
    } else if (expected == nullptr) {
      if (takes_any || name.starts_with(dialect.wiring_rules().private_prefix)) continue;
      ++findings;
      report_unknown_attribute(op, name, dialect);
    } else if (op.attribute(name) != &attribute) {
      report("is given twice");
    } else if (expected->type.kind != AttributeKind::undefined &&
               attribute.type.kind != AttributeKind::undefined && expected->type != attribute.type) {
      report(fmt::format("is {}, but must be {}", attribute.type, expected->type));
    } else if (expected->type.kind != AttributeKind::undefined && !expected->type.is_list &&
               attribute.size() == 0 && attribute.reference.empty()) {
      // With no type either, it could only be an empty list.
      report("holds no value");
    }
  }
  for (const AttributeSchema& expected : schema.attributes) {
    if (!expected.is_required || op.attribute(expected.name) != nullptr ||
        (!takes_any && is_misspelt(op, expected)))
      continue;
    op.report({.code = Code::missing_attribute,
               .message = fmt::format("lacks the required attribute '{}' ({})", expected.name, expected.type),
               .part = Part::op});
  }
}

std::vector<const Type*> verify_input_types(OpContext& op) {
  const OpSchema& schema = op.schema();
  std::vector<const Type*> bound(schema.type_parameters.size());
  std::vector<bool> is_broken(bound.size());
  for (std::size_t slot = 0; slot < op.input_count(); ++slot) {
    const Port* port = schema.input_port(slot);
    const Type& type = op.input(slot).type;
    if (port == nullptr || !port->type_parameter || type.kind == TypeKind::unknown) continue;
    const std::uint32_t parameter = *port->type_parameter;
    const TypeSet& allowed = schema.type_parameters[parameter].allowed;
    const Type* first = bound[parameter];
    if (is_broken[parameter]) continue;

    if (!schema.is_open && !allowed.allows(type)) {
      report_disallowed_input(op, slot, *port, allowed, first);
      is_broken[parameter] = true;
    } else if (!port->is_homogeneous) {
      continue;
    } else if (first == nullptr || (first->is_tensor() && first->dtype == DType::unknown)) {
      bound[parameter] = &type;
    } else if (dtypes_conflict(*first, type)) {
      report_mixed_inputs(op, slot, *port, *first);
      is_broken[parameter] = true;
    }
  }
  for (std::size_t parameter = 0; parameter < bound.size(); ++parameter) {
    if (is_broken[parameter]) bound[parameter] = nullptr;
  }
  return bound;
}

void verify_output_types(OpContext& op) {
  const OpSchema& schema = op.schema();
  if (schema.is_open) return;
  for (std::uint32_t slot = 0; slot < op.output_count(); ++slot) {
    const Port* port = schema.output_port(slot);
    if (port == nullptr || !port->type_parameter || !op.has_output(slot)) continue;
    const TypeSet& allowed = schema.type_parameters[*port->type_parameter].allowed;
    const Type& type = op.output(slot).type;
    if (allowed.allows(type)) continue;
    op.report({.code = port->wrong_type,
               .message = fmt::format("would produce {}, but {} produces only {}", without_shapes(type),
                                      label_of(schema), allowed_types(allowed)),
               .part = Part::output,
               .slot = slot,
               .quirk = schema.inputs.empty() ? quirks::constant_dtype : std::string_view()});
    return;
  }
}

}  // namespace graphlens
