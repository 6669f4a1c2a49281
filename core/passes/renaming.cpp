#include "core/passes/renaming.h"

#include <algorithm>
#include <unordered_set>

#include "core/ir/walk.h"

namespace graphlens {
namespace {

void rename(Name& name, const Renaming& renaming) {
  if (!name.empty()) name = renaming.name(name);
}

template <class Record>
void rename_records(Store& store, std::vector<const Record*>& records, const Renaming& renaming) {
  for (const Record*& record : records) {
    Record copy = *record;
    rename(copy.name, renaming);
    bool is_changed = copy.name != record->name;
    if constexpr (std::is_same_v<Record, Declaration>)
      is_changed |= renaming.retype && renaming.retype(copy.type);
    if (is_changed) record = store.add(copy);
  }
}

const Node* rename_node(Store& store, const Node& node, const Renaming& renaming) {
  NodeDraft draft(store, node);
  for (Name& name : draft.inputs) rename(name, renaming);
  for (Name& name : draft.outputs) rename(name, renaming);
  replace_graphs(store, draft.attributes,
                 [&](const Graph& graph) { return rename_values(store, graph, renaming); });
  const bool is_same = !node.has_subgraphs && std::ranges::equal(draft.inputs, node.inputs) &&
                       std::ranges::equal(draft.outputs, node.outputs);
  return is_same ? &node : renaming.build(draft.from(node));
}

}  // namespace

const Graph* rename_values(Store& store, const Graph& graph, const Renaming& renaming) {
  Graph copy = graph;
  rename_records(store, copy.inputs, renaming);
  rename_records(store, copy.initializers, renaming);
  for (const Node*& node : copy.nodes) node = rename_node(store, *node, renaming);
  rename_records(store, copy.outputs, renaming);
  rename_records(store, copy.declarations, renaming);
  for (QuantizationAnnotation& annotation : copy.annotations) {
    for (Name* name : {&annotation.value, &annotation.scale, &annotation.zero_point}) rename(*name, renaming);
  }
  return store.add(std::move(copy));
}

std::vector<Name> outer_names(const Graph& graph) {
  std::unordered_set<std::uint32_t> seen{Name().id()};
  std::vector<Name> read;
  for_each_graph(graph, [&](const Graph& inner) {
    for (const Declaration* input : inner.inputs) seen.insert(input->name.id());
    for (const Tensor* initializer : inner.initializers) seen.insert(initializer->name.id());
    for (const Declaration* output : inner.outputs) read.push_back(output->name);
    for (const Node* node : inner.nodes) {
      read.insert(read.end(), node->inputs.begin(), node->inputs.end());
      for (const Name output : node->outputs) seen.insert(output.id());
    }
  });
  std::erase_if(read, [&](Name name) { return !seen.insert(name.id()).second; });
  return read;
}

bool replace_graphs(Store& store, std::vector<Attribute>& attributes,
                    const std::function<const Graph*(const Graph&)>& replace) {
  bool is_changed = false;
  for (Attribute& attribute : attributes) {
    std::vector<const Graph*> graphs;
    for (const Graph* graph : attribute.graphs()) graphs.push_back(replace(*graph));
    if (std::ranges::equal(graphs, attribute.graphs())) continue;
    attribute.values = store.copy(graphs);
    is_changed = true;
  }
  return is_changed;
}

}  // namespace graphlens
