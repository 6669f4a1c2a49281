#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "core/analysis/analysis.h"
#include "core/diagnostics/check.h"
#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/ops/dialect.h"

namespace graphlens {
namespace {

std::vector<bool> faulty_nodes(const Index& index, std::span<const Diagnostic> found) {
  std::vector<bool> is_faulty(index.nodes().size());
  for (const Diagnostic& diagnostic : found) {
    if (diagnostic.at.node && diagnostic.code != Code::dead_node)
      is_faulty[diagnostic.at.node.index()] = true;
  }
  return is_faulty;
}

bool depends_on_inputs_alone(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  const OpSchema* schema = analysis.schema(node);
  return !index.inputs(node).empty() && schema != nullptr && schema->is_pure && !schema->stays_on_constants &&
         !index[node].has_subgraphs && !index[node].names_functions && index.control_inputs(node).empty() &&
         index.role(node) == NodeRole::plain;
}

// A constant computation is reported once, at the node that hands its result to the rest of the model.
void check_constant_nodes(const CheckContext& context) {
  const auto& [analysis, index, task, found] = context;
  const Dialect& dialect = *index.model().dialect;
  const bool defaults_are_constant = !dialect.may_feed_initializers(index.model());
  enum class State : std::uint8_t { variable, literal, computed, reported };
  IdVector<NodeId, State> states(index.nodes().size(), State::variable);
  const std::vector<bool> is_faulty = faulty_nodes(index, found);

  const auto is_constant = [&](ValueId value) {
    const ValueEntry& entry = index[value];
    if (entry.producer) return states[entry.producer] != State::variable;
    return entry.initializer != nullptr && (entry.kind == ValueKind::initializer || defaults_are_constant);
  };
  const auto is_foldable = [&](NodeId node) {
    const auto inputs = index.inputs(node);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (inputs[slot] ? !is_constant(inputs[slot]) : !index[node].inputs[slot].empty()) return false;
    }
    return depends_on_inputs_alone(analysis, node) && !is_faulty[node.index()];
  };
  bool has_computed = false;
  const auto report_producer = [&](ValueId value) {
    const NodeId node = value ? index[value].producer : NodeId();
    if (!node || states[node] != State::computed) return;
    states[node] = State::reported;
    found.push_back(
        {.code = Code::constant_node,
         .severity = Severity::info,
         .at = at_node(index, node),
         .message = fmt::format("{} reads only constants, so its result could be stored in the model",
                                describe(index[node]))});
  };

  const auto visit = [&](NodeId node) {
    // The edges lie side by side, and the records do not.
    const bool reads_nothing = std::ranges::all_of(index.inputs(node), std::logical_not()) &&
                               std::ranges::all_of(index[node].inputs, &Name::empty);
    if (reads_nothing && dialect.is_literal(index[node])) {
      states[node] = State::literal;
    } else if (is_foldable(node)) {
      states[node] = State::computed;
      has_computed = true;
    } else if (has_computed) {
      std::ranges::for_each(index.inputs(node), report_producer);
    }
  };
  for (const GraphId graph : index.graphs()) {
    if (index[graph].has_back_edges && !index.rules().nodes_must_be_sorted) {
      std::ranges::for_each(order_nodes(index, graph).nodes, visit);
    } else {
      std::ranges::for_each(index[graph].nodes, visit);
    }
  }
  for (const GraphId graph : index.graphs()) std::ranges::for_each(index[graph].outputs, report_producer);
}

}  // namespace

constexpr Check checks::constant_node{
    .summary = "A node computes the same result in every run.",
    .meaning =
        "All of the node's inputs are constants, so its result could be stored in the model. Most "
        "runtimes compute it once, at load time. It is never an error.",
    .example = R"(
main (float[4] x) => (float[4] y)
<float size = {64}>
{
  root = Sqrt(size)
  y = Div(x, root)
}
)",
    .fault = "size = {64}>\n{\n  root = Sqrt(size)",
    .mend = "root = {8}>\n{",
    .cure =
        "Replace the node with an initializer that holds its result, or turn on constant folding in the "
        "exporter.",
    .run = check_constant_nodes,
    .stage = CheckStage::types,
    .needs_whole_model = true};

}  // namespace graphlens
