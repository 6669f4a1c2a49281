#include <algorithm>
#include <ranges>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/opsets/changes.h"

namespace graphlens::onnx::passes {
namespace {

void adapt(Conversion& node, std::int64_t from) {
  const auto apply = [&](const OpChange& change, Adapter adapter) {
    const bool is_crossed =
        change.opset > std::min(from, node.target()) && change.opset <= std::max(from, node.target());
    if (is_crossed && adapter != nullptr && !node.is_finished() && change.op == node.op()) adapter(node);
  };
  if (from < node.target()) {
    for (const OpChange& change : op_changes()) apply(change, change.up);
  } else {
    for (const OpChange& change : op_changes() | std::views::reverse) apply(change, change.down);
  }
}

void fit_attributes(Conversion& node, const OpSchema& schema) {
  const std::vector<Attribute> attributes(std::from_range, node.attributes());
  for (const Attribute& attribute : attributes) {
    if (schema.attribute(attribute.name.text()) != nullptr) continue;
    if (!restates_old_behaviour(attribute)) throw NearMiss("there it has no attribute '{}'", attribute.name);
    node.edit().erase(attribute.name.text());
  }
}

void require_allowed(const OpSchema& schema, const Port& port, const Type& type) {
  if (port.type_parameter && !schema.type_parameters[*port.type_parameter].allowed.allows(type)) {
    throw NearMiss("there its '{}' cannot be {}", port.name, type);
  }
}

void fit_ports(Conversion& node, const OpSchema& schema) {
  for (std::size_t slot = node.inputs().size(); slot-- > 0;) {
    if (schema.input_port(slot) != nullptr) break;
    if (node.has_input(slot)) throw NearMiss("there it has no input for '{}'", node.inputs()[slot]);
    node.edit().inputs.pop_back();
  }
  for (std::size_t slot = node.outputs().size(); slot-- > 0;) {
    if (schema.output_port(slot) != nullptr) break;
    if (node.is_output_read(slot)) throw NearMiss("there it has no output for '{}'", node.outputs()[slot]);
    node.edit().outputs.pop_back();
  }
}

/// Newer versions allow more dtypes, and may let inputs differ that had to be alike.
void require_old_dtypes(const Conversion& node, const OpSchema& schema) {
  std::vector<DType> bound(schema.type_parameters.size());
  for (std::size_t slot = 0; slot < node.inputs().size(); ++slot) {
    const Port& port = *schema.input_port(slot);
    const Type& type = node.input_type(slot);
    require_allowed(schema, port, type);
    if (!port.type_parameter || !port.is_homogeneous || type.dtype == DType::unknown) continue;
    const DType other = std::exchange(bound[*port.type_parameter], type.dtype);
    if (other != DType::unknown && other != type.dtype)
      throw NearMiss("there its inputs cannot be both {} and {}", other, type.dtype);
  }
  if (!node.outputs().empty()) require_allowed(schema, *schema.output_port(0), node.output_type());
}

/// Runtimes need the shapes of a Scan's outputs, and infer fewer shapes from older ops.
void state_body_outputs(Rewriter& rewriter, NodeId scan) {
  const Index& index = rewriter.index();
  for (const ValueId output : index[index.subgraphs(scan).front()].outputs) {
    if (!output || index[output].declaration == nullptr) continue;
    if (!type_of(index[output].declaration->type).shape && rewriter.type(output).shape)
      rewriter.restate(output, rewriter.type(output));
  }
}

void convert(Rewriter& rewriter, NodeId id, std::int64_t target) {
  const auto schema_of = [&](std::string_view op) {
    const OpLookup found = rewriter.backend().dialect().find_op({}, op, target);
    return found.problem && found.problem->severity == Severity::error ? nullptr : found.schema;
  };
  const OpSchema* old = rewriter.schema(id);
  if (old == nullptr) throw NearMiss("it is no op of its own opset either");

  const std::int64_t from = rewriter.opset_version(id);
  Conversion node(rewriter, id, target);
  adapt(node, from);
  if (target < from && node.was("Scan")) state_body_outputs(rewriter, id);
  if (schema_of(old->name) == old) return;
  const OpSchema* schema = schema_of(node.op());
  if (schema == nullptr) throw NearMiss("that opset has no {}", node.op());
  fit_attributes(node, *schema);
  fit_ports(node, *schema);
  if (target < from) require_old_dtypes(node, *schema);
}

void convert_opset(Rewriter& rewriter, const PassOptions& options) {
  const std::int64_t target = options.integer("to");
  if (target < oldest_target_opset || target > newest_target_opset) {
    throw OptionError(fmt::format("convert-opset converts to opsets {} to {}, not to {}", oldest_target_opset,
                                  newest_target_opset, target));
  }
  const Index& index = rewriter.index();
  IdVector<NodeId, bool> is_sound(index.nodes().size());
  for (const NodeId node : rewriter.nodes()) is_sound[node] = true;

  for (const NodeId node : index.nodes()) {
    if (!index[node].domain.empty() || rewriter.callee(node) != nullptr ||
        rewriter.opset_version(node) == target)
      continue;
    try {
      if (!is_sound[node]) throw NearMiss("it has an error, which check shows");
      convert(rewriter, node, target);
    } catch (const NearMiss& miss) {
      throw Refusal(fmt::format("{} cannot go from opset {} to {}: {}", describe(index[node]),
                                rewriter.opset_version(node), target, miss.what()),
                    node);
    }
  }
  rewriter.import_opset(main_graph, {}, target);
  for (const Function& function : rewriter.model().functions) {
    if (std::ranges::contains(function.opsets, Name(), &OpsetImport::domain))
      rewriter.import_opset(index.body_of(function), {}, target);
  }
}

}  // namespace

Pass convert_opset_pass() {
  return {.name = "convert-opset",
          .summary = "Rewrite the standard ops for a newer or an older opset",
          .run = convert_opset,
          .options = {{.name = "to", .summary = "The opset to convert to"}},
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
