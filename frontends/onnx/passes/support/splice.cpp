#include "frontends/onnx/passes/support/splice.h"

#include <algorithm>
#include <unordered_set>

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

}  // namespace

void splice(Rewriter& rewriter, NodeId node, const Graph& graph, Splice how) {
  name_values(rewriter, node, graph, how);
  const Graph& renamed = *rename_values(rewriter.store(), graph, [&](Name name) {
    const auto found = how.names.find(name.id());
    return found != how.names.end() ? found->second : name;
  });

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

}  // namespace graphlens::onnx::passes
