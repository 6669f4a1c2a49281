#include "core/index/index_builder.h"

#include <algorithm>
#include <array>
#include <memory>

namespace graphlens {

IndexBuilder::IndexBuilder(Index& index) : index_(index), scope_(index.model().store.name_count()) {}

void IndexBuilder::build() {
  const Model& model = index_.model();
  const Graph& main = model.main;
  index_.extras_.emplace_back();
  index_.node_by_serial_.grow_to(model.store.node_count());
  index_.edges_.reserve(2 * main.nodes.size());

  add_graph({.graph = &main});
  index_.main_scope_ = std::make_shared<const std::vector<ValueId>>(std::exchange(scope_, {}));
  if (!model.functions.empty()) scope_.resize(model.store.name_count());
  for (const Function& function : model.functions) {
    index_.function_bodies_.emplace_back(index_.graphs_.size());
    add_graph({.graph = function.body, .function = &function});
  }
  std::ranges::sort(index_.unresolved_inputs_);
  std::vector<NodeId> by_name;
  for (const GraphId graph : index_.graphs()) {
    if (index_.has_control_inputs_ || !index_[graph].graph->kept_nodes.empty())
      resolve_node_names(graph, by_name);
  }
  if (!index_.rules_.lists_inputs_and_outputs) assign_roles();
}

void IndexBuilder::assign_roles() {
  // A model has few kinds of op, so nearly every node finds its own in this small cache.
  std::array<std::pair<Name, NodeRole>, 251> recent{};
  index_.roles_.reserve(index_.nodes().size());
  for (const NodeId node : index_.nodes()) {
    const Name op = index_[node].op;
    auto& [known, role] = recent[op.id() % recent.size()];
    if (std::exchange(known, op) != op) role = index_.wiring_->role_of(op.text());
    index_.roles_.push_back(role);
  }
  if (std::ranges::all_of(index_.roles_, [](NodeRole role) { return role == NodeRole::plain; }))
    index_.roles_.clear();
}

ValueId IndexBuilder::look_up(Name name, GraphId graph) const {
  const ValueId value = scope_[name.id()];
  return index_.rules_.subgraphs_see_outer_values || (value && index_[value].graph == graph) ? value
                                                                                             : ValueId();
}

std::vector<ValueId> IndexBuilder::add_graph(GraphEntry entry) {
  const Graph& graph = *entry.graph;
  const GraphId id = index_.graphs_.add(std::move(entry));
  cursors_.add({});
  const std::size_t hidden_before = hidden_.size();
  // The main graph is most of a model, and has no scope around it to restore.
  const bool kept_hidden = std::exchange(keeps_hidden_, id != main_graph);

  define_values(id);
  attach_declarations(id);
  std::vector<ValueId> outer_reads;
  for (const NodeId node : IdRange(index_[id].nodes)) resolve_node(node, outer_reads);

  for (const Declaration* output : graph.outputs) {
    const ValueId value = look_up(output->name, id);
    index_.graphs_[id].outputs.push_back(value);
    if (!value) continue;
    ValueEntry& found = index_.values_.edit(value);
    ++found.reads;
    if (found.graph != id) {
      outer_reads.push_back(value);
    } else if (found.kind != ValueKind::input &&
               ((output->type.kind != TypeKind::unknown && index_.rules_.lists_inputs_and_outputs) ||
                found.declaration == nullptr)) {
      found.declaration = output;
    }
  }

  for (; hidden_.size() > hidden_before; hidden_.pop_back())
    scope_[hidden_.back().first] = hidden_.back().second;
  keeps_hidden_ = kept_hidden;
  return outer_reads;
}

void IndexBuilder::define_values(GraphId id) {
  GraphEntry& entry = index_.graphs_[id];
  const Graph& graph = *entry.graph;
  const std::size_t first_value = index_.values_.size();

  for (const Declaration* input : graph.inputs) {
    entry.inputs.push_back(define(input->name, id, ValueKind::input));
    index_.values_.edit(entry.inputs.back()).declaration = input;
  }
  for (const Tensor* tensor : graph.initializers) {
    const ValueId known = scope_[tensor->name.id()];
    const bool is_default = known && index_[known].graph == id && index_[known].initializer == nullptr;
    index_.values_.edit(is_default ? known : define(tensor->name, id, ValueKind::initializer)).initializer =
        tensor;
  }

  entry.nodes = {index_.nodes_.size(), graph.nodes.size()};
  std::size_t edge_count = index_.edges_.size();
  for (const Node* node : graph.nodes) {
    // Entries are filled in place: copying one that was just built field by field stalls the processor.
    const NodeId node_id = index_.nodes_.add();
    Index::NodeEntry& added = index_.nodes_.edit(node_id);
    added.node = node;
    added.graph = id;
    added.first_input = static_cast<std::uint32_t>(edge_count);
    added.input_count = static_cast<std::uint32_t>(node->inputs.size());
    added.outputs = {index_.values_.size(), node->outputs.size()};
    edge_count += node->inputs.size();
    index_.node_by_serial_.edit(Index::Serial(node->serial)) = node_id;
    index_.has_references_ |= node->has_references;
    index_.has_control_inputs_ |= !node->details->control_inputs.empty();
    const std::span<const Declaration> ports = node->details->output_ports;
    for (std::size_t slot = 0; slot < node->outputs.size(); ++slot) {
      ValueEntry& value = index_.values_.edit(define(node->outputs[slot], id, ValueKind::output));
      value.producer = node_id;
      if (slot < ports.size() && ports[slot].type.kind != TypeKind::unknown) value.declaration = &ports[slot];
    }
  }
  index_.edges_.resize(edge_count);
  entry.values = {first_value, index_.values_.size() - first_value};
}

ValueId IndexBuilder::define(Name name, GraphId graph, ValueKind kind) {
  const ValueId id = index_.values_.add();
  ValueEntry& entry = index_.values_.edit(id);
  entry.name = name;
  entry.graph = graph;
  entry.kind = kind;
  if (entry.name.empty()) return id;
  const ValueId earlier = look_up(entry.name, graph);
  const bool is_local = earlier && index_[earlier].graph == entry.graph;
  if (!is_local && (!earlier || !is_visible(earlier))) {
    bind(entry.name, id);
    return id;
  }

  index_.redefinitions_.push_back({earlier, id});
  if (is_local) index_.values_.edit(earlier).is_ambiguous = true;
  if (is_local || entry.kind == ValueKind::output) {
    // Bound only after its node: readers up to there mean the first, so an in-place op is not also a cycle.
    index_.values_.edit(id).is_ambiguous = true;
    index_.has_ambiguous_outputs_ |= entry.kind == ValueKind::output;
  } else {
    bind(entry.name, id);
  }
  return id;
}

void IndexBuilder::attach_declarations(GraphId id) {
  for (const Declaration* declaration : index_[id].graph->declarations) {
    const ValueId value = scope_[declaration->name.id()];
    if (value && index_[value].graph == id && index_[value].kind != ValueKind::input) {
      index_.values_.edit(value).declaration = declaration;
    }
  }
}

void IndexBuilder::resolve_node(NodeId id, std::vector<ValueId>& outer_reads) {
  const Index::NodeEntry entry = index_.nodes_[id];
  const Node& node = *entry.node;
  for (std::uint32_t slot = 0; slot < entry.input_count; ++slot) {
    const Name name = node.inputs[slot];
    const ValueId value = look_up(name, entry.graph);
    index_.edges_[entry.first_input + slot] = value;
    if (value) {
      ++index_.values_.edit(value).reads;
      note_read(value, id, outer_reads);
    } else if (!name.empty()) {
      index_.unresolved_inputs_.push_back({id, slot});
    }
  }
  if (node.has_subgraphs) add_subgraphs(id, outer_reads);
  for (const ValueId output : entry.outputs) {
    if (index_[output].is_ambiguous) bind(index_[output].name, output);
  }
}

void IndexBuilder::add_subgraphs(NodeId id, std::vector<ValueId>& outer_reads) {
  const GraphId parent = index_.graph_of(id);
  cursors_[parent] = id;
  Index::NodeExtras extras;
  for (const Attribute& attribute : index_[id].attributes) {
    for (const Graph* graph : attribute.graphs()) {
      extras.subgraphs.emplace_back(index_.graphs_.size());
      extras.captures.append_range(add_graph({.graph = graph,
                                              .parent = parent,
                                              .owner = id,
                                              .attribute = &attribute,
                                              .function = index_[parent].function}));
    }
  }
  std::ranges::sort(extras.captures);
  extras.captures.erase(std::ranges::unique(extras.captures).begin(), extras.captures.end());
  for (const ValueId value : extras.captures) note_read(value, id, outer_reads);
  extras_of(id) = std::move(extras);
}

void IndexBuilder::resolve_node_names(GraphId id, std::vector<NodeId>& by_name) {
  GraphEntry& entry = index_.graphs_[id];
  by_name.resize(index_.model().store.name_count());
  const auto named = [&](Name name) {
    const NodeId node = by_name[name.id()];
    return node && entry.nodes.contains(node) ? node : NodeId();
  };
  for (const NodeId node : entry.nodes) {
    if (!named(index_[node].name)) by_name[index_[node].name.id()] = node;
  }
  for (const Name name : entry.graph->kept_nodes) entry.kept_nodes.push_back(named(name));
  for (const NodeId node : entry.nodes) {
    for (const Name name : index_[node].details->control_inputs) {
      const NodeId before = named(name);
      extras_of(node).control_inputs.push_back(before);
      if (!before) continue;
      extras_of(before).control_outputs.push_back(node);
      entry.has_back_edges |= before >= node;
    }
  }
}

void IndexBuilder::note_read(ValueId value, NodeId reader, std::vector<ValueId>& outer_reads) {
  const ValueEntry& entry = index_[value];
  if (entry.graph != index_.graph_of(reader)) {
    outer_reads.push_back(value);
  } else if (entry.producer && entry.producer >= reader) {
    index_.graphs_[entry.graph].has_back_edges = true;
  }
}

void IndexBuilder::bind(Name name, ValueId value) {
  if (keeps_hidden_) hidden_.emplace_back(name.id(), scope_[name.id()]);
  scope_[name.id()] = value;
}

/// A subgraph may reuse a name that its enclosing graph defines only later, or as the owner's own output.
bool IndexBuilder::is_visible(ValueId value) const {
  const ValueEntry& entry = index_[value];
  return !entry.producer || entry.producer < cursors_[entry.graph];
}

Index::NodeExtras& IndexBuilder::extras_of(NodeId id) {
  std::uint32_t& position = index_.nodes_.edit(id).extras;
  if (position == 0) {
    position = static_cast<std::uint32_t>(index_.extras_.size());
    index_.extras_.emplace_back();
  }
  return index_.extras_[position];
}

}  // namespace graphlens
