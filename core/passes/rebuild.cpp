#include "core/passes/rebuild.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/ir/description.h"
#include "core/ir/walk.h"
#include "core/ops/dialect.h"
#include "core/passes/renaming.h"

namespace graphlens {
namespace {

using Declarations = std::vector<const Declaration*>;

bool has_same_lists(const Graph& a, const Graph& b) {
  const auto is_same = [](const QuantizationAnnotation& x, const QuantizationAnnotation& y) {
    return x.value == y.value && x.scale == y.scale && x.zero_point == y.zero_point;
  };
  return a.nodes == b.nodes && a.initializers == b.initializers && a.inputs == b.inputs &&
         a.outputs == b.outputs && a.declarations == b.declarations && a.kept_nodes == b.kept_nodes &&
         std::ranges::equal(a.annotations, b.annotations, is_same);
}

bool has_same_shape(const DeclaredType& a, const DeclaredType& b) {
  return type_of(a).shape == type_of(b).shape;
}

/// Gives the port the shape of `type`, and its dtype if both have one.
void restate_port(Store& store, Declaration& port, const DeclaredType& type) {
  if (port.description != nullptr && !has_same_shape(port.type, type)) {
    TensorDescription description = *port.description;
    // The origin's shape can be told from the new one only if it was the same.
    description.origin.has_shape = type.has_shape && has_same_shape(description.origin, port.type);
    description.origin.dims = description.origin.has_shape ? type.dims : std::span<const DeclaredDim>();
    description.shape_range = description.origin_shape_range = {};
    port.description = store.add(description);
  }
  port.type.has_shape = type.has_shape;
  port.type.dims = type.dims;
  if (port.type.dtype != DType::unknown && type.dtype != DType::unknown) port.type.dtype = type.dtype;
}

class Rebuilder {
 public:
  Rebuilder(const EditedModel& edited, Store& store, Origins& origins)
      : edited_(&edited), index_(&edited.index()), store_(&store), origins_(&origins) {}

  /// Nothing if it is as before.
  std::optional<Graph> build_graph(GraphId id) {
    const Graph& old = *(*index_)[id].graph;
    const GraphEdit& edit = edited_->edits().graphs[id];
    Graph graph{.name = old.name,
                .encoded = old.encoded,
                .kept_nodes = edit.kept_nodes.value_or(old.kept_nodes),
                .attributes = old.attributes};
    graph.inputs = build_ports(id, edit.inputs ? *edit.inputs : old.inputs);
    std::erase_if(graph.inputs, [&](const Declaration* input) {
      const ValueId value = edited_->find_own(id, input->name);
      return is_gone(value) || (value && !edit.inputs && edited_->edits().values[value].drops_initializer);
    });
    graph.outputs = build_ports(id, edit.outputs ? *edit.outputs : old.outputs);
    graph.declarations = build_declarations(id);
    graph.initializers = build_initializers(id);
    graph.annotations = build_annotations(id);
    graph.nodes.reserve(edited_->items(id).size());
    for (const EditedModel::Item& item : edited_->items(id)) {
      if (!item.is_swept) graph.nodes.push_back(build_node(item));
    }
    if (has_same_lists(graph, old)) return std::nullopt;
    return graph;
  }

  const Graph* build_record(GraphId id) {
    std::optional<Graph> graph = build_graph(id);
    return graph ? store_->add(std::move(*graph)) : (*index_)[id].graph;
  }

  [[nodiscard]] bool has_new_initializers() const { return has_new_initializers_; }

 private:
  [[nodiscard]] bool is_gone(ValueId value) const { return value && !edited_->exists(value); }

  [[nodiscard]] Name name_to_read(ValueId value, Name written) const {
    return value ? edited_->name_of(edited_->resolve(value)) : written;
  }
  [[nodiscard]] Name name_to_read(GraphId graph, Name written) const {
    return name_to_read(edited_->find(graph, written), written);
  }

  const Declaration* restated(ValueId value, const Declaration* declaration) {
    if (!value || edited_->is_new(value)) return declaration;
    const std::optional<DeclaredType>& type = edited_->edits().values[value].stated_type;
    return type ? store_->add(Declaration{declaration->name, *type, declaration->encoded, declaration->alias})
                : declaration;
  }

  Declarations build_ports(GraphId graph, Declarations ports) {
    for (const Declaration*& port : ports) port = restated(edited_->find(graph, port->name), port);
    return ports;
  }

  Declarations build_declarations(GraphId graph) {
    Declarations kept;
    for (const Declaration* declaration : (*index_)[graph].graph->declarations) {
      const ValueId value = edited_->find(graph, declaration->name);
      const bool is_stale = value && !edited_->is_new(value) &&
                            (is_gone(value) || edited_->name_of(value) != declaration->name ||
                             edited_->edits().values[value].drops_declaration);
      if (!is_stale) kept.push_back(restated(value, declaration));
    }
    return kept;
  }

  std::vector<const Tensor*> build_initializers(GraphId graph) {
    // Counted, since equal duplicates may be one record.
    std::unordered_map<const Tensor*, std::size_t> to_drop;
    for (const ValueId value : (*index_)[graph].values) {
      const ValueEntry& entry = (*index_)[value];
      if (entry.kind == ValueKind::output) break;
      if (entry.initializer == nullptr) continue;
      if (is_gone(value) || edited_->edits().values[value].drops_initializer) ++to_drop[entry.initializer];
    }
    std::vector<const Tensor*> tensors = (*index_)[graph].graph->initializers;
    for (std::size_t i = tensors.size(); i-- > 0 && !to_drop.empty();) {
      const auto found = to_drop.find(tensors[i]);
      if (found == to_drop.end()) continue;
      tensors[i] = nullptr;
      if (--found->second == 0) to_drop.erase(found);
    }
    std::erase(tensors, nullptr);

    for (const Tensor* tensor : edited_->edits().graphs[graph].new_initializers) {
      const ValueId value = edited_->find_own(graph, tensor->name);
      if (is_gone(value)) continue;
      tensors.push_back(tensor);
      has_new_initializers_ = true;
    }
    return tensors;
  }

  [[nodiscard]] std::vector<QuantizationAnnotation> build_annotations(GraphId graph) const {
    std::vector<QuantizationAnnotation> all = (*index_)[graph].graph->annotations;
    const auto& added = edited_->edits().graphs[graph].new_annotations;
    all.insert(all.end(), added.begin(), added.end());

    std::unordered_set<std::uint32_t> annotated;
    for (const QuantizationAnnotation& annotation : all) {
      if (name_to_read(graph, annotation.value) == annotation.value) annotated.insert(annotation.value.id());
    }
    std::vector<QuantizationAnnotation> kept;
    for (const QuantizationAnnotation& annotation : all) {
      const ValueId value = edited_->find(graph, annotation.value);
      if (value && is_gone(edited_->resolve(value))) continue;
      const Name name = name_to_read(value, annotation.value);
      if (name != annotation.value && !annotated.insert(name.id()).second) continue;
      kept.push_back({name, name_to_read(graph, annotation.scale), name_to_read(graph, annotation.zero_point),
                      annotation.encoded});
    }
    return kept;
  }

  const Node* build_node(const EditedModel::Item& item) {
    return item.draft != nullptr ? build_draft(item) : build_unedited(item.node);
  }

  [[nodiscard]] bool has_renamed_ports(NodeId id) const {
    const auto is_affected = [&](ValueId value) {
      return value && edited_->edits().values.contains(value) &&
             name_to_read(value, {}) != (*index_)[value].name;
    };
    const auto is_renamed = [&](ValueId value) { return edited_->name_of(value) != (*index_)[value].name; };
    return std::ranges::any_of(index_->inputs(id), is_affected) ||
           std::ranges::any_of(index_->outputs(id), is_renamed);
  }

  /// Brings the types that the node's ports state up to date with those of its values. Returns whether any
  /// changed.
  template <class Values>
  bool restate_ports(std::span<const Declaration>& stated, const Values& values, bool may_drop) {
    std::vector<Declaration> ports;
    for (std::size_t slot = 0; slot < std::min(stated.size(), values.size()); ++slot) {
      if (!values[slot] || !edited_->edits().values.contains(values[slot]) ||
          stated[slot].type.kind == TypeKind::unknown)
        continue;
      const ValueEdit& edit = edited_->edits().values[values[slot]];
      if (!edit.stated_type && !(edit.drops_declaration && may_drop)) continue;
      if (ports.empty()) ports.assign_range(stated);
      if (edit.stated_type) {
        restate_port(*store_, ports[slot], *edit.stated_type);
      } else {
        ports[slot].type = {};
      }
    }
    if (!ports.empty()) stated = store_->copy(ports);
    return !ports.empty();
  }

  bool restate_ports(NodeDetails& details, NodeId id) {
    if (details.output_ports.empty() && details.input_ports.empty()) return false;
    const bool may_drop = !index_->model().dialect->wiring_rules().stated_types_hold;
    const bool has_new_inputs = restate_ports(details.input_ports, index_->inputs(id), /*may_drop=*/false);
    return restate_ports(details.output_ports, index_->outputs(id), may_drop) || has_new_inputs;
  }

  const Node* build_unedited(NodeId id) {
    const Node* node = &(*index_)[id];
    NodeDetails details = *node->details;
    const bool is_rewired = restate_ports(details, id) || has_renamed_ports(id);
    if (!is_rewired && index_->subgraphs(id).empty()) return node;

    NodeDraft draft(*store_, *node);
    draft.details = details;
    auto next = index_->subgraphs(id).begin();
    const bool has_new_graphs =
        replace_graphs(*store_, draft.attributes, [&](const Graph&) { return build_record(*next++); });
    if (!is_rewired && !has_new_graphs) return node;
    for (std::size_t slot = 0; slot < draft.inputs.size(); ++slot) {
      draft.inputs[slot] = name_to_read(index_->inputs(id)[slot], draft.inputs[slot]);
    }
    for (std::size_t slot = 0; slot < draft.outputs.size(); ++slot) {
      draft.outputs[slot] = edited_->name_of(index_->outputs(id)[slot]);
    }
    return record(draft.from(*node));
  }

  const Node* build_draft(const EditedModel::Item& item) {
    NodeDraft draft = *item.draft;
    if (!item.is_inserted) restate_ports(draft.details, item.node);
    for (Name& name : draft.inputs) name = name_to_read(item.graph, name);
    for (Name& name : draft.outputs) {
      if (!name.empty()) name = edited_->name_of(edited_->find_own(item.graph, name));
    }
    replace_graphs(*store_, draft.attributes, [&](const Graph& graph) {
      const GraphId id = edited_->find_subgraph(item, graph);
      return id ? build_record(id) : adopt(graph, item);
    });
    return record(draft);
  }

  /// A graph that the pass made, with its outer names brought up to date.
  const Graph* adopt(const Graph& graph, const EditedModel::Item& owner) {
    std::unordered_map<std::uint32_t, Name> renamed;
    for (const Name name : outer_names(graph)) {
      if (const Name now = name_to_read(owner.graph, name); now != name) renamed.emplace(name.id(), now);
    }
    const auto rename = [&](Name name) { return renamed.contains(name.id()) ? renamed.at(name.id()) : name; };
    const Graph* adopted = renamed.empty() ? &graph : rename_values(*store_, graph, {rename});
    for_each_graph(*adopted, [&](const Graph& inner) {
      for (const Node* node : inner.nodes) {
        if (node->serial >= index_->model().store.node_count()) origins_->record(*node, owner.draft->origins);
      }
    });
    return adopted;
  }

  const Node* record(const NodeDraft& draft) {
    const Node* node = draft.build();
    origins_->record(*node, draft.origins);
    return node;
  }

  const EditedModel* edited_;
  const Index* index_;
  Store* store_;
  Origins* origins_;
  bool has_new_initializers_ = false;
};

}  // namespace

Rebuilt rebuild(const EditedModel& edited, Model& fork, Origins& origins) {
  const Index& index = edited.index();
  Rebuilder rebuilder(edited, fork.store, origins);
  bool is_changed = !edited.edits().new_functions.empty();
  if (std::optional<Graph> main = rebuilder.build_graph(main_graph)) {
    fork.main = std::move(*main);
    is_changed = true;
  }
  for (std::size_t i = 0; i < fork.functions.size(); ++i) {
    const Function& old = index.model().functions[i];
    const GraphId body = index.body_of(old);
    fork.functions[i].body = edited.edits().graphs[body].is_removed ? nullptr : rebuilder.build_record(body);
    is_changed |= fork.functions[i].body != old.body;
  }
  for (ModelSignature& signature : fork.signatures) {
    for (auto* entries : {&signature.inputs, &signature.outputs}) {
      for (Declaration& entry : *entries) {
        const ValueId value = index.value_of(entry);
        if (!value) continue;
        if (const auto& type = edited.edits().values[value].stated_type)
          restate_port(fork.store, entry, *type);
      }
    }
  }
  std::erase_if(fork.functions, [](const Function& function) { return function.body == nullptr; });
  for (const Function& function : edited.edits().new_functions) fork.functions.push_back(function);
  return {is_changed, rebuilder.has_new_initializers()};
}

}  // namespace graphlens
