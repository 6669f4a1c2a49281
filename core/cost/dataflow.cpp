#include "core/cost/dataflow.h"

#include <algorithm>
#include <array>

#include "core/index/order.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

ValueSource source_of_outputs(const Analysis& analysis, NodeId node,
                              const IdVector<ValueId, ValueSource>& sources) {
  constexpr auto measuring = std::to_array<std::string_view>({"Rank", "Shape", "ShapeN", "Size"});
  const Index& index = analysis.index();
  if (index.is_literal(node) || index.role(node) == NodeRole::variable) return ValueSource::weights;
  if (std::ranges::contains(measuring, index[node].op.text())) return ValueSource::shapes;
  if (index.inputs(node).empty() || index.role(node) != NodeRole::plain || !bodies_of(analysis, node).empty())
    return ValueSource::data;
  ValueSource source = ValueSource::weights;
  for (const ValueId input : index.inputs(node)) {
    if (input && analysis.type(input).dtype != DType::resource) source = std::max(source, sources[input]);
  }
  return source;
}

}  // namespace

std::vector<GraphId> bodies_of(const Analysis& analysis, NodeId node) {
  const Index& index = analysis.index();
  std::vector<GraphId> bodies(std::from_range, index.subgraphs(node));
  for (const Function* function : analysis.functions_of(node)) bodies.push_back(index.body_of(*function));
  return bodies;
}

CallSites::CallSites(const Analysis& analysis)
    : index_(&analysis.index()), counts_(index_->graphs().size()), entries_(index_->graphs().size()) {
  if (index_->graphs().size() == 1) return;
  for (const NodeId node : index_->nodes()) {
    for (const GraphId body : bodies_of(analysis, node)) {
      if (++counts_[body] == 1) entries_[body] = node;
      has_shared_ |= is_shared(body);
    }
  }
}

NodeId CallSites::charged_for(NodeId node) const {
  NodeId outer = has_shared_ ? node : NodeId();
  // The limit ends a recursion.
  for (std::size_t depth = 0; outer && depth < limits::nesting + limits::call_depth; ++depth) {
    const GraphId graph = index_->graph_of(outer);
    outer = entries_[graph];
    if (is_shared(graph)) node = outer;
  }
  return node;
}

IdVector<ValueId, ValueSource> find_value_sources(const Analysis& analysis) {
  const Index& index = analysis.index();
  IdVector<ValueId, ValueSource> sources(index.values().size(), ValueSource::data);
  for (const ValueId value : index.values()) {
    if (index[value].initializer != nullptr) sources[value] = ValueSource::weights;
  }
  for (const GraphId graph : index.graphs()) {
    for (const NodeId node : order_nodes(index, graph).nodes) {
      const ValueSource source = source_of_outputs(analysis, node, sources);
      for (const ValueId output : index.outputs(node)) sources[output] = source;
    }
  }
  return sources;
}

}  // namespace graphlens
