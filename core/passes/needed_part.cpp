#include "core/passes/needed_part.h"

#include <unordered_set>

#include "core/index/interface.h"

namespace graphlens {

NeededPart::NeededPart(const Rewriter& rewriter, std::span<const ValueId> wanted,
                       std::span<const ValueId> given)
    : rewriter_(&rewriter),
      index_(&rewriter.index()),
      nodes_(index_->nodes().size()),
      values_(index_->values().size()),
      given_(index_->values().size()),
      graphs_(index_->graphs().size()) {
  for (const ValueId value : given) given_[value] = true;
  graphs_[main_graph] = true;
  for (const ValueId value : wanted) mark(value);
  spread();
  mark_quantization_parameters();
}

void NeededPart::keep_effects() {
  mark_effects(main_graph);
  for (const ValueId value : rewriter_->training_values()) mark(value);
  const Model& model = index_->model();
  // The parts of such a model that are only copied may name any function.
  const bool are_named_outside =
      !model.signatures.empty() || !model.main.kept_nodes.empty() || rewriter_->has_training();
  std::unordered_set<std::uint32_t> named_by_graph;
  for (const Attribute& attribute : model.main.attributes) {
    for (const AttributeGroup& group : attribute.groups()) named_by_graph.insert(group.name.id());
  }
  for (const Function& function : model.functions) {
    if (are_named_outside || function.is_detached_graph || named_by_graph.contains(function.name.id()))
      mark(index_->body_of(function));
  }
  spread();
  mark_quantization_parameters();
}

void NeededPart::mark(ValueId value) {
  if (!value || values_[value]) return;
  values_[value] = true;
  if (!given_[value]) mark((*index_)[value].producer);
}

void NeededPart::mark(NodeId node) {
  if (!node || nodes_[node]) return;
  nodes_[node] = true;
  pending_.push_back(node);
}

void NeededPart::mark(GraphId graph) {
  if (graphs_[graph]) return;
  graphs_[graph] = true;
  for (const ValueId value : outputs_of(*index_, graph)) mark(value);
  mark_effects(graph);
}

void NeededPart::mark_effects(GraphId graph) {
  for (const NodeId node : (*index_)[graph].nodes) {
    const NodeRole role = index_->role(node);
    // A node with no outputs can only be there to be run.
    const bool is_entry =
        role == NodeRole::input || role == NodeRole::output || index_->outputs(node).empty();
    if (is_entry || rewriter_->is_kept(node) || rewriter_->backend().has_effect((*index_)[node])) mark(node);
  }
}

void NeededPart::spread() {
  while (!pending_.empty()) {
    const NodeId node = pending_.back();
    pending_.pop_back();
    for (const ValueId value : index_->inputs(node)) mark(value);
    for (const NodeId awaited : index_->control_inputs(node)) {
      // What stands in for a node's first output takes its name, and is waited for in its place.
      const bool is_replaced =
          awaited && !index_->outputs(awaited).empty() && given_[index_->outputs(awaited)[0]];
      if (!is_replaced) mark(awaited);
    }
    for (const GraphId graph : index_->subgraphs(node)) mark(graph);
    for (const Function* function : rewriter_->functions_of(node)) mark(index_->body_of(*function));
  }
}

void NeededPart::mark_quantization_parameters() {
  const auto stays = [&](ValueId value) {
    if (!value || values_[value] || given_[value]) return true;
    const ValueEntry& entry = (*index_)[value];
    return entry.producer ? needs(entry.producer) : entry.kind == ValueKind::input;
  };
  for (const GraphId graph : index_->graphs()) {
    for (const QuantizationAnnotation& annotation : (*index_)[graph].graph->annotations) {
      const NameResolver& scopes = rewriter_->scopes();
      if (!graphs_[graph] || !stays(scopes.find(graph, annotation.value))) continue;
      mark(scopes.find(graph, annotation.scale));
      mark(scopes.find(graph, annotation.zero_point));
    }
  }
  spread();
}

void NeededPart::remove_the_rest(Rewriter& rewriter) const {
  for (const GraphId graph : index_->graphs()) {
    const GraphEntry& entry = (*index_)[graph];
    if (!graphs_[graph]) {
      if (!entry.parent) rewriter.remove_function(*entry.function);
      continue;
    }
    for (const NodeId node : entry.nodes) {
      if (!nodes_[node]) rewriter.remove(node);
    }
    for (const ValueId value : entry.values) {
      const ValueEntry& held = (*index_)[value];
      if (!is_weight(*index_, value) || values_[value]) continue;
      // Runtimes differ on which of two initializers of one name counts.
      const ValueId first = held.is_ambiguous ? rewriter.scopes().find_own(graph, held.name) : value;
      if (!values_[first]) rewriter.remove_initializer(value);
    }
  }
}

}  // namespace graphlens
