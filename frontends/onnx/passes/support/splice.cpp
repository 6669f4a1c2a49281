#include "frontends/onnx/passes/support/splice.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/index/labels.h"
#include "core/ir/walk.h"
#include "core/passes/op.h"
#include "core/passes/renaming.h"

namespace graphlens::onnx::passes {
namespace {

void name_values(Rewriter& rewriter, NodeId node, const Graph& graph, Splice& how) {
  for (const Tensor* initializer : graph.initializers) {
    how.names.emplace(initializer->name.id(), rewriter.add_constant(rewriter.index().graph_of(node),
                                                                    initializer->name.text(), *initializer));
  }
  std::unordered_set<std::uint32_t> computed;
  for (const Node* inner : graph.nodes) {
    for (const Name output : inner->outputs) computed.insert(output.id());
  }
  const auto results = rewriter.index()[node].outputs;
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    const Name own = graph.outputs[slot]->name;
    if (!results[slot].empty() && computed.contains(own.id())) how.names.emplace(own.id(), results[slot]);
  }
  // Names in its subgraphs too, which must not hide those of the graph that it joins.
  const auto define = [&](Name name) {
    if (!name.empty() && !how.names.contains(name.id())) how.names.emplace(name.id(), how.new_name(name));
  };
  for_each_graph(graph, [&](const Graph& within) {
    for (const Declaration* input : within.inputs) define(input->name);
    for (const Tensor* initializer : within.initializers) define(initializer->name);
    for (const Node* inner : within.nodes) std::ranges::for_each(inner->outputs, define);
  });
}

std::optional<bool> condition_of(const Op& op) {
  if (const auto value = op.scalar(0)) return *value != 0;
  const Dim known = op.rewriter().fact(op.input(0)).only_element();
  return known.is_number() ? std::optional(!known.is(0)) : std::nullopt;
}

/// By the id of a name: how many values and nodes have it.
std::vector<std::uint32_t> count_names(const Index& index) {
  std::vector<std::uint32_t> counts(index.model().store.name_count());
  for (const ValueId value : index.values()) ++counts[index[value].name.id()];
  for (const NodeId node : index.nodes()) ++counts[index[node].name.id()];
  return counts;
}

/// Decides the If for good. Each result then passes a Gather, whose index is out of range if the condition
/// asks for the other branch.
void force_branch(const Op& op, bool condition) {
  Rewriter& rewriter = op.rewriter();
  const auto add = [&](std::string_view name, std::vector<Name> inputs) -> NodeDraft& {
    return rewriter.insert_after(op.id(), name, std::move(inputs));
  };
  const Name is_wrong = condition ? add("Not", {op.input_name(0)}).output() : op.input_name(0);
  NodeDraft& cast = add("Cast", {is_wrong});
  rewriter.backend().make_cast(cast, DType::int64);
  const Name position = add("Squeeze", {cast.output()}).output();
  op.edit().inputs = {op.add_scalar("condition", DType::boolean, condition ? 1 : 0)};
  for (Name& output : op.edit().outputs) {
    if (output.empty()) continue;
    const Name result = std::exchange(output, rewriter.fresh_name(output.text()));
    NodeDraft& list = add("Unsqueeze", {output});
    if (op.opset() < 13) {
      list.set_integers("axes", Integers{0});
    } else {
      list.inputs.push_back(op.add_constant("axes", Array::of(Integers{0})));
    }
    NodeDraft& pick = add("Gather", {list.output(), position});
    pick.name = rewriter.fresh_name(condition ? "else_branch_cannot_run" : "then_branch_cannot_run");
    pick.outputs = {result};
  }
}

}  // namespace

void splice(Rewriter& rewriter, NodeId node, const Graph& graph, Splice how) {
  name_values(rewriter, node, graph, how);
  const auto spliced_name = [&](Name name) {
    const auto found = how.names.find(name.id());
    return found != how.names.end() ? found->second : name;
  };
  const Graph& renamed = *rename_values(rewriter.store(), graph, {spliced_name});

  for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
    NodeDraft& draft = rewriter.insert_before(node, *renamed.nodes[position]);
    draft.origins = {&rewriter.index()[node], graph.nodes[position]};
    if (!draft.name.empty()) draft.name = how.new_name(draft.name);
    if (how.adjust) how.adjust(draft);
  }
  const auto results = rewriter.index()[node].outputs;
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    const Name made = renamed.outputs[slot]->name;
    if (results[slot].empty() || made == results[slot]) continue;
    rewriter.insert_before(node, "Identity", {made}).outputs = {results[slot]};
  }
  for (const QuantizationAnnotation& annotation : renamed.annotations) {
    rewriter.annotate(rewriter.index().graph_of(node), annotation);
  }
  rewriter.remove(node);
}

void take_decided_branches(Rewriter& rewriter) {
  std::vector<std::uint32_t> counts;
  // A name can move to an outer graph only if nothing else has it.
  const auto new_name = [&](Name name) {
    if (counts.empty()) counts = count_names(rewriter.index());
    return counts[name.id()] == 1 ? name : rewriter.fresh_name(name.text());
  };
  for_each_op(rewriter, {"If"}, [&](const Op& op) {
    const std::optional<bool> condition = condition_of(op);
    if (!condition) return;
    const Graph& branch = *op.attribute(*condition ? "then_branch" : "else_branch")->graphs().front();
    if (branch.outputs.size() != op.outputs().size())
      throw NearMiss("its branch has another number of outputs");
    splice(rewriter, op.id(), branch, {.new_name = new_name});
  });
}

void drop_failing_branches(Rewriter& rewriter) {
  const Index& index = rewriter.index();
  if (index.graphs().size() == 1) return;
  // The fault must be an error, and must not rest on what the model states.
  IdVector<NodeId, bool> has_error(index.nodes().size());
  for (const Diagnostic& fault : rewriter.checked().diagnostics()) {
    if (fault.at.node && fault.severity == Severity::error) has_error[fault.at.node] = true;
  }
  std::map<GraphId, const Diagnostic*> failures;
  for (const Diagnostic& fault : rewriter.proven().diagnostics()) {
    if (fault.code == Code::shape_mismatch && fault.quirk.empty() && fault.at.node &&
        has_error[fault.at.node])
      failures.emplace(index.graph_of(fault.at.node), &fault);
  }
  for_each_op(rewriter, {"If"}, [&](const Op& op) {
    const auto branches = index.subgraphs(op.id());
    if (failures.contains(branches.front()) == failures.contains(branches.back())) return;
    const GraphId failing = failures.contains(branches.front()) ? branches.front() : branches.back();
    const Name name = index[failing].attribute->name;
    const std::string_view fault = failures.at(failing)->message;
    const auto is_tensor = [&](ValueId output) { return rewriter.type(output).kind == TypeKind::tensor; };
    if (!std::ranges::all_of(index.outputs(op.id()), is_tensor) || op.opset() < 6)
      throw Refusal(
          fmt::format("the {} of {} cannot run at these shapes: {}", name, describe(op.node()), fault),
          op.id());
    force_branch(op, name == "else_branch");
    rewriter.report({.code = Code::shape_mismatch,
                     .severity = Severity::warning,
                     .at = at_node(index, op.id()),
                     .message = fmt::format(
                         "{} has lost its {}, and a run that would take it still fails. At these shapes, {}",
                         describe(op.node()), name, fault)});
  });
}

}  // namespace graphlens::onnx::passes
