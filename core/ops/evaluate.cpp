#include "core/ops/evaluate.h"

#include <algorithm>
#include <utility>

#include "core/ops/verify.h"

namespace graphlens {
namespace {

/// Gives each output the dtype that its type parameter implies, and forgets the rest.
void reset_outputs(OpContext& op, std::span<const Type* const> bound) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) {
    Type& type = (op.output(slot) = {}).type;
    const Port* port = op.schema().output_port(slot);
    if (port == nullptr || !port->type_parameter) continue;
    const TypeSet& allowed = op.schema().type_parameters[*port->type_parameter].allowed;
    const Type* input = port->is_homogeneous && !bound.empty() ? bound[*port->type_parameter] : nullptr;
    if (input != nullptr && input->is_tensor()) {
      type = Type::tensor(input->dtype);
    } else if (!allowed.any && allowed.containers.empty()) {
      type = Type::tensor(allowed.tensors.only());
    }
  }
}

bool waits_for_a_call(const OpContext& op) {
  return std::ranges::any_of(op.attributes(),
                             [](const Attribute& attribute) { return !attribute.reference.empty(); });
}

bool may_depend_on_shapes(Code code) {
  return code != Code::type_mismatch && code != Code::subgraph_signature && code != Code::arity;
}

void run_own_verifier(OpContext& op) {
  if (!op.schema().infer || waits_for_a_call(op)) return;
  try {
    op.schema().infer(op);
  } catch (RuleFailure& failure) {
    op.report(std::move(failure.finding));
    for (Fact& output : op.outputs())
      output = {.type = {.kind = output.type.kind, .dtype = output.type.dtype}};
  }
  for (Finding& finding : op.findings())
    finding.depends_on_shapes = may_depend_on_shapes(finding.code) && finding.code != Code::missing_attribute;
}

void run_rule(OpContext& op, std::span<const Type* const> bound) {
  const std::size_t type_faults = op.findings().size();
  try {
    op.schema().infer(op);
    if (op.findings().empty()) verify_output_types(op);
  } catch (RuleFailure& failure) {
    op.report(std::move(failure.finding));
    reset_outputs(op, bound);
  }
  for (Finding& finding : std::span(op.findings()).subspan(type_faults))
    finding.depends_on_shapes = may_depend_on_shapes(finding.code);
  if (type_faults == 0) return;

  // The rule ran only for the shapes.
  op.findings().resize(type_faults);
  std::vector<Fact> inferred = op.outputs();
  reset_outputs(op, bound);
  for (std::size_t slot = 0; slot < inferred.size(); ++slot) {
    if (inferred[slot].type.is_tensor()) op.set_shape(slot, std::move(inferred[slot].type.shape));
  }
}

void verify_and_run(OpContext& op, const Dialect& dialect) {
  verify_arity(op, dialect);
  // With an input too many or too few, the others may stand at the wrong ports.
  const bool has_right_arity = op.findings().empty();
  verify_attributes(op, dialect);
  const bool is_well_formed = op.findings().empty();
  const std::vector<const Type*> bound =
      has_right_arity ? verify_input_types(op) : std::vector<const Type*>();
  reset_outputs(op, bound);
  if (is_well_formed && op.schema().infer && !waits_for_a_call(op)) run_rule(op, bound);
}

}  // namespace

bool has_error(std::span<const Finding> findings) {
  return std::ranges::contains(findings, Severity::error, &Finding::severity);
}

Outcome evaluate(OpContext& op, const Dialect& dialect) {
  if (op.schema().verifies_itself) {
    run_own_verifier(op);
  } else {
    verify_and_run(op, dialect);
  }
  Outcome outcome{.findings = std::move(op.findings())};
  outcome.outputs.reserve(op.output_count());
  for (Fact& fact : op.outputs()) {
    // Most ops give their first input's type, and one shared fact compares by address.
    if (fact == op.input(0)) {
      outcome.outputs.push_back(op.shared_input(0));
    } else {
      outcome.outputs.push_back(share(std::move(fact)));
    }
  }
  return outcome;
}

}  // namespace graphlens
