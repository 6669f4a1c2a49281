#include <algorithm>
#include <ranges>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "frontends/onnx/passes/expansions/expansions.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/opsets/changes.h"

namespace graphlens::onnx::passes {
namespace {

/// Returns whether any adapter ran.
bool adapt(const Op& node, std::int64_t from) {
  const std::int64_t to = node.opset();
  bool has_run = false;
  const auto apply = [&](const OpChange& change, Adapter adapter) {
    const bool is_crossed = change.opset > std::min(from, to) && change.opset <= std::max(from, to);
    if (!is_crossed || adapter == nullptr || !node.is(change.op) || node.rewriter().is_edited(node.id()))
      return;
    adapter(node);
    has_run = true;
  };
  if (from < to) {
    for (const OpChange& change : op_changes()) apply(change, change.up);
  } else {
    for (const OpChange& change : op_changes() | std::views::reverse) apply(change, change.down);
  }
  return has_run;
}

void fit_attributes(const Op& node, const OpSchema& schema) {
  for (const Attribute& attribute : std::vector(std::from_range, node.attributes())) {
    if (schema.attribute(attribute.name.text()) == nullptr) drop_attribute(node, attribute);
  }
  for (const AttributeSchema& attribute : schema.attributes) {
    if (attribute.is_required && find_attribute(node.attributes(), attribute.name) == nullptr)
      throw NearMiss("there it needs the attribute '{}'", attribute.name);
  }
}

void require_allowed(const OpSchema& schema, const Port& port, const Type& type) {
  if (port.type_parameter && !schema.type_parameters[*port.type_parameter].allowed.allows(type)) {
    throw NearMiss("there its '{}' cannot be {}", port.name, type);
  }
}

void fit_ports(const Op& node, const OpSchema& schema) {
  for (std::size_t slot = node.inputs().size(); slot-- > 0;) {
    if (schema.input_port(slot) != nullptr) break;
    if (node.has_input(slot)) throw NearMiss("there it has no input for '{}'", node.input_name(slot));
    node.edit().inputs.pop_back();
  }
  for (std::size_t slot = node.outputs().size(); slot-- > 0;) {
    if (schema.output_port(slot) != nullptr) break;
    if (node.has_other_results(slot)) throw NearMiss("there it has no output for '{}'", node.outputs()[slot]);
    node.edit().outputs.pop_back();
  }
  for (std::size_t slot = 0; slot < schema.inputs.size(); ++slot) {
    const Port& port = schema.inputs[slot];
    const bool is_needed =
        port.kind == PortKind::required || (port.kind == PortKind::variadic && port.least > 0);
    if (is_needed && !node.has_input(slot)) throw NearMiss("there it needs the input '{}'", port.name);
  }
}

/// Versions differ in the dtypes that they allow, and in which inputs must be alike.
void require_dtypes(const Op& node, const OpSchema& schema) {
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
  for (std::size_t slot = 0; slot < node.outputs().size(); ++slot)
    require_allowed(schema, *schema.output_port(slot), node.rewriter().type(node.output(slot)));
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

void convert(Rewriter& rewriter, NodeId id, std::int64_t target, bool assumes_nonempty) {
  const auto schema_of = [&](std::string_view op) {
    const OpLookup found = rewriter.backend().dialect().find_op({}, op, target);
    return found.problem && found.problem->severity == Severity::error ? nullptr : found.schema;
  };
  const OpSchema* old = rewriter.schema(id);
  if (old == nullptr) throw NearMiss("it is no op of its own opset either");
  if (old->since_version > newest_target_opset)
    throw NearMiss("what opset {} changed in it is not known", old->since_version);

  const Node& record = rewriter.index()[id];
  const std::int64_t from = rewriter.opset_version(id);
  NodeDraft draft(rewriter.store(), record);
  const Op node(rewriter, id, &draft.from(record));
  const bool is_adapted = adapt(node, from);
  if (rewriter.is_edited(id)) return;  // Other nodes have taken its place.
  if (target < 14 && node.is("Reshape")) drop_allowzero(node, assumes_nonempty);
  if (target < from && node.is("Scan")) state_body_outputs(rewriter, id);
  if (const OpSchema* schema = schema_of(node.op_name()); schema != old) {
    if (schema == nullptr) throw NearMiss("that opset has no {}", node.op_name());
    fit_attributes(node, *schema);
    fit_ports(node, *schema);
    require_dtypes(node, *schema);
  }
  if (is_adapted || draft.attributes.size() != record.attributes.size() ||
      !std::ranges::equal(draft.inputs, record.inputs) || draft.outputs.size() != record.outputs.size())
    rewriter.edit(id) = std::move(draft);
}

/// Returns whether some expansion took the node's place. Throws the first one's reason if all that apply
/// fail.
bool spell_out(const Op& node) {
  std::string reason;
  for (const Expansion& expansion : expansions()) {
    if (!std::ranges::contains(expansion.ops, node.op_name())) continue;
    try {
      expansion.expand(node);
      if (node.rewriter().is_edited(node.id())) return true;
    } catch (const NearMiss& miss) {
      if (reason.empty()) reason = miss.what();
    }
  }
  if (!reason.empty()) throw NearMiss("{}", reason);
  return false;
}

void convert_or_spell_out(Rewriter& rewriter, NodeId id, std::int64_t target, bool assumes_nonempty) {
  try {
    convert(rewriter, id, target, assumes_nonempty);
  } catch (const NearMiss& miss) {
    const OpSchema* schema = rewriter.schema(id);
    // Before opset 7, ops broadcast in another way than the expansions take them to.
    if (schema == nullptr || schema->since_version > newest_target_opset ||
        rewriter.opset_version(id) < oldest_target_opset)
      throw;
    try {
      if (spell_out(Op(rewriter, id))) return;
    } catch (const NearMiss& other) {
      throw NearMiss("{}; and it cannot be spelled out, as {}", miss.what(), other.what());
    }
    throw;
  }
}

void convert_opset(Rewriter& rewriter, const PassOptions& options) {
  const std::int64_t target = options.integer("to");
  if (target < oldest_target_opset || target > newest_target_opset) {
    throw OptionError(fmt::format("convert-opset converts to opsets {} to {}, not to {}", oldest_target_opset,
                                  newest_target_opset, target));
  }
  if (rewriter.has_training())
    throw Refusal("the model has training graphs, which would stay in the old opset");
  const std::vector<Skip> obstacles = convert_nodes(rewriter, target, options.flag("assume-nonempty"));
  if (!obstacles.empty()) throw Refusal(obstacles.front().reason, obstacles.front().node);
}

}  // namespace

void import_everywhere(Rewriter& rewriter, std::string_view domain, std::int64_t version) {
  rewriter.import_opset(main_graph, domain, version);
  for (const Function& function : rewriter.model().functions) {
    if (std::ranges::any_of(function.opsets, [&](const OpsetImport& own) { return own.domain == domain; }))
      rewriter.import_opset(rewriter.index().body_of(function), domain, version);
  }
}

std::vector<Skip> convert_nodes(Rewriter& rewriter, std::int64_t target, bool assumes_nonempty) {
  const Index& index = rewriter.index();
  import_everywhere(rewriter, {}, target);
  IdVector<NodeId, bool> is_sound(index.nodes().size());
  for (const NodeId node : rewriter.nodes()) is_sound[node] = true;

  std::vector<Skip> obstacles;
  for (const NodeId node : index.nodes()) {
    if (!index[node].domain.empty() || rewriter.callee(node) != nullptr ||
        rewriter.opset_version(node) == target)
      continue;
    rewriter.task().throw_if_cancelled();
    try {
      if (!is_sound[node]) throw NearMiss("it has an error, which check shows");
      convert_or_spell_out(rewriter, node, target, assumes_nonempty);
    } catch (const NearMiss& miss) {
      obstacles.push_back({node, fmt::format("{} cannot go from opset {} to {}: {}", describe(index[node]),
                                             rewriter.opset_version(node), target, miss.what())});
    }
  }
  return obstacles;
}

Pass convert_opset_pass() {
  return {.name = "convert-opset",
          .summary = "Rewrite the standard ops for a newer or an older opset",
          .run = convert_opset,
          .options = {{.name = "to", .summary = "The opset to convert to"},
                      {.name = "assume-nonempty",
                       .kind = PassOption::Kind::flag,
                       .summary = "Keep the result only for tensors that have elements",
                       .default_value = "false"}},
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
