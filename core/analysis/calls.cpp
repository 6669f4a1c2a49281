#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/analysis/interpreter.h"
#include "core/index/labels.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

/// For a function that is called, and not expanded.
std::optional<Finding> misfit_argument(const Node& node, const Function& callee,
                                       std::span<const FactPtr> inputs) {
  const auto& wanted = callee.body->inputs;
  if (inputs.size() < wanted.size()) {
    return Finding{.code = Code::arity,
                   .message = fmt::format("has {} input{}, but the function that it calls has {}",
                                          inputs.size(), inputs.size() == 1 ? "" : "s", wanted.size()),
                   .part = Part::op};
  }
  for (std::size_t slot = 0; slot < wanted.size(); ++slot) {
    const Type stated = without_shapes(type_of(wanted[slot]->type));
    if (!inputs[slot] || !dtypes_conflict(inputs[slot]->type, stated)) continue;
    return Finding{.code = Code::type_mismatch,
                   .message = fmt::format(
                       "is given '{}', which is {}, but the function that it calls takes {} as '{}'",
                       node.inputs[slot], without_shapes(inputs[slot]->type), stated, wanted[slot]->name),
                   .blames = {Blame::dtype(slot)},
                   .cast_to = stated.dtype};
  }
  return std::nullopt;
}

std::vector<Finding> verify_call(const Node& node, const Function& callee, const WiringRules& rules,
                                 std::span<const FactPtr> inputs) {
  std::vector<Finding> findings;
  const auto verify_count = [&](std::size_t count, std::size_t most, Part part, std::string_view side) {
    if (count <= most) return;
    findings.push_back(
        {.code = Code::arity,
         .message = fmt::format("has {} {}, but the function that it calls has {}", count, side, most),
         .part = part,
         .slot = static_cast<std::uint32_t>(most)});
  };
  verify_count(node.inputs.size(), callee.body->inputs.size(), Part::input, "inputs");
  verify_count(node.outputs.size(), callee.body->outputs.size(), Part::output, "outputs");
  if (rules.functions_are_called) {
    if (auto misfit = findings.empty() ? misfit_argument(node, callee, inputs) : std::nullopt)
      findings.push_back(*std::move(misfit));
    return findings;
  }
  for (std::uint32_t slot = 0; slot < node.attributes.size(); ++slot) {
    const Name name = node.attributes[slot].name;
    if (find_attribute(callee.parameters, name.text()) != nullptr) continue;
    findings.push_back(
        {.code = Code::invalid_attribute,
         .message = fmt::format("has attribute '{}', which the function that it calls does not take", name),
         .part = Part::attribute,
         .slot = slot,
         .severity = Severity::warning});
  }
  return findings;
}

}  // namespace

Outcome Interpreter::call(NodeId node, const Function& callee, std::span<const Attribute> attributes,
                          std::span<const FactPtr> inputs) {
  if (callee.has_list_ports) return {};
  Outcome outcome{.findings = verify_call(index_[node], callee, rules_, inputs)};
  if (has_error(outcome.findings)) return outcome;
  CallResult result = follow_call(callee, attributes, inputs);
  outcome.outputs = std::move(result.outputs);
  if (!result.fault) outcome.remarks = std::move(result.remarks);
  if (result.fault) outcome.findings.push_back(*std::move(result.fault));
  return outcome;
}

CallResult Interpreter::follow_call(const Function& callee, std::span<const Attribute> attributes,
                                    std::span<const FactPtr> inputs) {
  const auto call_depth = result_.ops.call_depth(callee);
  // Calls that each call several times, with other shapes each time, can be exponentially many.
  const std::size_t most_steps = 4'000'000 + (16 * index_.nodes().size());
  if (callee.has_list_ports || !call_depth || *call_depth > limits::call_depth || depth_ > limits::nesting ||
      steps_ > most_steps) {
    CallResult unfollowed{.remarks = {.requirements = {{Cause::unknown_rule}}}};
    for (const Declaration* output : callee.body->outputs) {
      const bool is_promised = rules_.functions_are_called && !callee.has_list_ports;
      unfollowed.outputs.push_back(is_promised ? share({without_shapes(type_of(output->type))})
                                               : unknown_fact());
    }
    return unfollowed;
  }

  const std::vector<Attribute> arguments = arguments_of(callee, attributes);
  FactTables& tables = call_tables_ ? *call_tables_ : call_tables_.emplace(index_);
  std::vector<FactPtr> outputs = run_graph({tables, &arguments}, index_.body_of(callee), inputs);
  return {std::move(outputs), first_fault_of_call(callee), remarks_of_call(callee)};
}

Remarks Interpreter::remarks_of_call(const Function& callee) const {
  Remarks remarks{.assumes_nonempty = call_assumes_nonempty_};
  const IdRange<NodeId> nodes = nodes_within(index_.body_of(callee));
  const auto& all = call_tables_->requirements;
  std::unordered_set<std::uint64_t> seen;
  bool is_routed = false;
  for (auto at = all.lower_bound(nodes[0]); at != all.end() && nodes.contains(at->first); ++at) {
    for (const Requirement& own : *at->second) {
      is_routed |= own.cause == Cause::routing;
      auto requirement = with_guards(index_, *call_tables_, index_.graph_of(at->first), own);
      if (!requirement || own.cause == Cause::routing ||
          !seen.insert(hash_of(requirement->condition) + (2 * std::to_underlying(own.cause)) +
                       (requirement->depends_on_data ? 1 : 0))
               .second)
        continue;
      if (requirement->inner == nullptr) requirement->inner = &index_[at->first];
      remarks.requirements.push_back(*std::move(requirement));
    }
  }
  for (Requirement& requirement : remarks.requirements) requirement.depends_on_data |= is_routed;
  return remarks;
}

/// A fault that the body has in every call is reported in the body, once. One that this call's arguments
/// cause is reported at the call.
std::optional<Finding> Interpreter::first_fault_of_call(const Function& callee) const {
  if (!call_tables_) return std::nullopt;
  const IdRange<NodeId> nodes = nodes_within(index_.body_of(callee));
  const auto& findings = call_tables_->findings;
  for (auto at = findings.lower_bound(nodes[0]); at != findings.end() && nodes.contains(at->first); ++at) {
    const auto& [inner, found] = *at;
    const auto general = result_.tables.findings.find(inner);
    if (general != result_.tables.findings.end() && has_error(general->second)) continue;
    const bool is_untaken =
        reach_of(index_, *call_tables_, index_.graph_of(inner)) == SubgraphRunner::Mode::untaken;
    for (const Finding& finding : found) {
      if (finding.severity != Severity::error || (is_untaken && finding.depends_on_shapes)) continue;
      Finding fault{
          .code = finding.code,
          .message = fmt::format("calls a function in which {} {}", describe(index_[inner]), finding.message),
          .help = finding.help,
          .depends_on_shapes = finding.depends_on_shapes};
      for (Blame blame : finding.blames) {
        const ValueId value = index_.inputs(inner)[blame.input];
        if (!value || index_[value].kind != ValueKind::input || index_[value].graph != index_.body_of(callee))
          continue;
        blame.input = index_[index_[value].graph].values.position_of(value);
        fault.blames.push_back(blame);
      }
      return fault;
    }
  }
  return std::nullopt;
}

std::vector<Attribute> Interpreter::bind_references(std::span<const Attribute> attributes,
                                                    const std::vector<Attribute>& arguments) {
  std::vector<Attribute> bound;
  for (const Attribute& attribute : attributes) {
    const Attribute* value =
        attribute.reference.empty() ? &attribute : find_attribute(arguments, attribute.reference.text());
    if (value == nullptr) continue;
    // An argument that is itself a reference is not known yet.
    bound.emplace_back(value->reference.empty() ? *value : attribute).name = attribute.name;
  }
  return bound;
}

std::vector<Attribute> Interpreter::arguments_of(const Function& callee,
                                                 std::span<const Attribute> attributes) {
  std::vector<Attribute> arguments(std::from_range, attributes);
  for (const Attribute& parameter : callee.parameters) {
    if (parameter.type.kind != AttributeKind::undefined) arguments.push_back(parameter);
  }
  return arguments;
}

}  // namespace graphlens
