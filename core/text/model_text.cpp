#include "core/text/model_text.h"

namespace graphlens {

std::optional<Mention> ModelText::mention_at(TextPosition position) const {
  std::optional<Mention> found;
  for (const Mention& mention : mentions_on(position.line, position.line)) {
    if (touches(mention.range, position)) found = mention;
  }
  return found;
}

Resolver::Resolver(const Index& index) : index_(&index) {
  for (const GraphId graph : index.graphs()) {
    for (const ValueId value : index[graph].values) {
      if (index[value].producer) break;
      if (const Tensor* tensor = index[value].initializer)
        by_initializer_.try_emplace({graph, tensor}, value);
    }
  }
}

Mention Resolver::mention(const Anchor& at, const TextRange& range) const {
  return {.at = at, .value = at.value.empty() ? ValueId() : value_at(at), .range = range};
}

ValueId Resolver::value_at(const Anchor& at) const {
  const GraphEntry& graph = (*index_)[at.graph];
  switch (at.part) {
    case Part::input: return index_->inputs(at.node)[at.slot];
    case Part::output: return index_->outputs(at.node)[at.slot];
    case Part::control_input: {
      const NodeId awaited = index_->control_inputs(at.node)[at.slot];
      return awaited && !index_->outputs(awaited).empty() ? index_->outputs(awaited)[0] : ValueId();
    }
    case Part::graph_input: return graph.inputs[at.slot];
    case Part::graph_output: return graph.outputs[at.slot];
    case Part::initializer: {
      const auto found = by_initializer_.find({at.graph, graph.graph->initializers[at.slot]});
      return found != by_initializer_.end() ? found->second : ValueId();
    }
    default: return {};
  }
}

}  // namespace graphlens
