#include "core/passes/edited_model.h"

#include <algorithm>
#include <unordered_set>

#include "core/passes/renaming.h"

namespace graphlens {
namespace {

std::uint64_t key_of(GraphId graph, Name name) { return (std::uint64_t{graph.index()} << 32U) | name.id(); }

/// The keys of the nodes that control edges name.
std::unordered_set<std::uint64_t> awaited_nodes(const Index& index,
                                                std::span<const EditedModel::Item> items) {
  std::unordered_set<std::uint64_t> awaited;
  for (const EditedModel::Item& item : items) {
    const std::span<const Name> names =
        item.draft != nullptr ? item.draft->control_inputs : index[item.node].details->control_inputs;
    for (const Name name : names) awaited.insert(key_of(item.graph, name));
  }
  return awaited;
}

}  // namespace

EditedModel::EditedModel(const Index& index, const NameResolver& scopes, Edits& edits)
    : index_(&index),
      scopes_(&scopes),
      edits_(&edits),
      values_(index.values().size()),
      is_reached_(index.graphs().size()) {
  for (const ValueId value : index.values()) {
    const ValueEntry& entry = index[value];
    values_[value] = {.name = entry.name,
                      .exists = entry.kind != ValueKind::output,
                      .is_input = entry.kind == ValueKind::input && !is_weight(index, value),
                      .is_sweepable = entry.reads > 0 && !entry.is_ambiguous};
    if (!edits.values.contains(value)) continue;
    const ValueEdit& edit = edits.values[value];
    if (!edit.name.empty()) values_[value].name = edit.name;
    if (edit.forward) values_[value].is_sweepable = true;
    if (edit.drops_initializer) values_[value].exists = false;
  }
  items_.reserve(index.nodes().size() + edits.drafts.size());
  for (const GraphId graph : index.graphs()) place_graph(graph);
}

void EditedModel::place_graph(GraphId graph) {
  const GraphEdit& edit = edits_->graphs[graph];
  if (edit.inputs) {
    for (const ValueId input : (*index_)[graph].inputs) values_[input].exists = false;
    for (const Declaration* input : *edit.inputs) define(graph, input->name).is_input = true;
  }
  for (const Tensor* tensor : edit.new_initializers) define(graph, tensor->name).is_sweepable = true;

  const auto place_node = [&](NodeId node) {
    if (!edits_->nodes.contains(node)) {
      place({.node = node, .graph = graph});
      return;
    }
    const NodeEdit& change = edits_->nodes[node];
    place_drafts(change.before, graph, node);
    if (!change.is_removed) place({.node = node, .graph = graph, .draft = change.replacement});
    place_drafts(change.after, graph, node);
  };
  const std::size_t first = items_.size();
  place_drafts(edit.literals, graph);
  for (const NodeDraft* literal : edit.literals) define(graph, literal->output()).is_sweepable = true;
  place_drafts(edit.first, graph);
  if (edit.order.empty()) std::ranges::for_each((*index_)[graph].nodes, place_node);
  std::ranges::for_each(edit.order, place_node);
  place_drafts(edit.last, graph);
  ranges_.add({first, items_.size() - first});
}

void EditedModel::place_drafts(std::span<NodeDraft* const> drafts, GraphId graph, NodeId beside) {
  for (NodeDraft* draft : drafts)
    place({.node = beside, .graph = graph, .draft = draft, .is_inserted = true});
}

void EditedModel::place(const Item& item) {
  const ItemId id(items_.size());
  items_.push_back(item);
  if (item.draft == nullptr) {
    for (const ValueId value : index_->outputs(item.node)) {
      values_[value].producer = id;
      values_[value].exists = true;
    }
    return;
  }
  for (const Name name : item.draft->outputs) {
    if (!name.empty()) define(item.graph, name).producer = id;
  }
}

EditedModel::Value& EditedModel::define(GraphId graph, Name name) {
  ValueId value = find_own(graph, name);
  if (!value) {
    value = values_.add({.name = name});
    new_values_.emplace(key_of(graph, name), value);
  }
  values_[value].exists = true;
  return values_[value];
}

std::span<const EditedModel::Item> EditedModel::items(GraphId graph) const {
  return std::span(items_).subspan(ranges_[graph][0].index(), ranges_[graph].size());
}

ValueId EditedModel::find_own(GraphId graph, Name name) const {
  if (const ValueId value = scopes_->find_own(graph, name)) return value;
  const auto found = new_values_.find(key_of(graph, name));
  return found != new_values_.end() ? found->second : ValueId();
}

ValueId EditedModel::find(GraphId graph, Name name) const {
  for (; graph; graph = (*index_)[graph].parent) {
    if (const ValueId value = find_own(graph, name)) return value;
  }
  return {};
}

ValueId EditedModel::resolve(ValueId value) const { return is_new(value) ? value : edits_->resolve(value); }

GraphId EditedModel::find_subgraph(const Item& item, const Graph& graph) const {
  if (!item.node) return {};
  const auto subgraphs = index_->subgraphs(item.node);
  const auto found = std::ranges::find(subgraphs, &graph, [&](GraphId id) { return (*index_)[id].graph; });
  return found != subgraphs.end() ? *found : GraphId();
}

std::vector<ValueId> EditedModel::outputs_of(const Item& item) const {
  std::vector<ValueId> outputs;
  if (item.draft == nullptr) {
    for (const ValueId value : index_->outputs(item.node)) outputs.push_back(value);
    return outputs;
  }
  for (const Name name : item.draft->outputs) {
    if (!name.empty()) outputs.push_back(find_own(item.graph, name));
  }
  return outputs;
}

void EditedModel::visit_read(GraphId graph, Name name, const Visit& visit) const {
  if (const ValueId value = find(graph, name)) visit(resolve(value));
}

void EditedModel::visit_reads(Item& item, bool drops, const Visit& visit) {
  if (item.is_swept) return;
  item.is_swept = drops;
  if (item.draft == nullptr) {
    for (const ValueId value : index_->inputs(item.node)) {
      if (value) visit(resolve(value));
    }
    for (const GraphId graph : index_->subgraphs(item.node)) visit_reads(graph, drops, visit);
    return;
  }
  for (const Name name : item.draft->inputs) visit_read(item.graph, name, visit);
  for (const Attribute& attribute : item.draft->attributes) {
    for (const Graph* graph : attribute.graphs()) {
      if (const GraphId id = find_subgraph(item, *graph)) {
        visit_reads(id, drops, visit);
      } else {
        for (const Name name : outer_names(*graph)) visit_read(item.graph, name, visit);
      }
    }
  }
}

void EditedModel::visit_reads(GraphId graph, bool drops, const Visit& visit) {
  is_reached_[graph] = true;
  for (const ItemId item : ranges_[graph]) visit_reads(items_[item.index()], drops, visit);
  const GraphEdit& edit = edits_->graphs[graph];
  const Graph& record = *(*index_)[graph].graph;
  for (const Declaration* output : edit.outputs ? *edit.outputs : record.outputs) {
    visit_read(graph, output->name, visit);
  }
  for (const auto* annotations : {&record.annotations, &edit.new_annotations}) {
    for (const QuantizationAnnotation& annotation : *annotations) {
      visit_read(graph, annotation.scale, visit);
      visit_read(graph, annotation.zero_point, visit);
    }
  }
}

void EditedModel::sweep(const std::function<bool(NodeId)>& must_stay) {
  const Visit count = [&](ValueId value) { ++values_[value].reads; };
  for (const GraphId graph : index_->graphs()) {
    if (!(*index_)[graph].parent) visit_reads(graph, false, count);
  }
  std::ranges::for_each(edits_->kept_values, count);
  // Reads in the subgraphs of removed nodes were not counted, so they must not be subtracted later.
  for (Item& item : items_) item.is_swept = !is_reached_[item.graph];

  // What a control edge names stays, even if the node that waits for it is then swept.
  const std::unordered_set<std::uint64_t> awaited = awaited_nodes(*index_, items_);
  const auto stays = [&](const Item& item) {
    const Name name = item.draft != nullptr ? item.draft->name : (*index_)[item.node].name;
    return awaited.contains(key_of(item.graph, name)) || (!item.is_inserted && must_stay(item.node));
  };

  std::vector<ValueId> unread;
  for (const ValueId value : values_.ids()) {
    if (values_[value].is_sweepable && values_[value].reads == 0) unread.push_back(value);
  }
  const Visit release = [&](ValueId value) {
    if (--values_[value].reads == 0 && (is_new(value) || values_[value].is_sweepable))
      unread.push_back(value);
  };
  const auto is_read = [&](ValueId value) { return values_[value].reads > 0; };
  while (!unread.empty()) {
    Value& value = values_[unread.back()];
    unread.pop_back();
    if (!value.exists || value.is_input) continue;
    if (!value.producer) {
      value.exists = false;
      continue;
    }
    Item& item = items_[value.producer.index()];
    const std::vector<ValueId> outputs = outputs_of(item);
    if (std::ranges::any_of(outputs, is_read) || stays(item)) continue;
    for (const ValueId output : outputs) values_[output].exists = false;
    visit_reads(item, true, release);
  }
}

}  // namespace graphlens
