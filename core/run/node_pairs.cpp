#include "core/run/node_pairs.h"

#include "core/diff/diff.h"

namespace graphlens {
namespace {

Graph without_conversions(const Program& program, GraphId id, Store& store) {
  const Index& index = program.index();
  const auto source_name = [&](ValueId value, Name name) {
    return value ? index[unconverted(program, value)].name : name;
  };
  Graph graph = *index[id].graph;
  graph.declarations.clear();
  for (std::size_t slot = 0; slot < graph.outputs.size(); ++slot) {
    Declaration output = *graph.outputs[slot];
    output.name = source_name(index[id].outputs[slot], output.name);
    graph.outputs[slot] = store.add(output);
  }
  graph.nodes.clear();
  for (const NodeId node : index[id].nodes) {
    if (program.is_conversion(node)) continue;
    Node record = index[node];
    std::vector inputs(std::from_range, record.inputs);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot)
      inputs[slot] = source_name(index.inputs(node)[slot], inputs[slot]);
    std::vector attributes(std::from_range, record.attributes);
    auto subgraph = index.subgraphs(node).begin();
    for (Attribute& attribute : attributes) {
      std::vector<const Graph*> graphs(attribute.graphs().size());
      for (const Graph*& each : graphs) each = store.add(without_conversions(program, *subgraph++, store));
      if (!graphs.empty()) attribute.values = store.copy(graphs);
    }
    record.inputs = store.copy(inputs);
    record.attributes = store.copy(attributes);
    record.encoded = {};
    graph.nodes.push_back(store.add(record));
  }
  return graph;
}

/// A model without its conversions.
struct BareModel {
  BareModel(const Program& program, const Task& task) : analysis(model_of(program), {}, nullptr, task) {
    for (const NodeId node : program.index().nodes()) {
      if (!program.is_conversion(node)) originals.add(node);
    }
  }

  static ModelPtr model_of(const Program& program) {
    const Model& original = program.analysis().model();
    auto model = std::make_shared<Model>(original.fork());
    model->main = without_conversions(program, main_graph, model->store);
    for (std::size_t position = 0; position < original.functions.size(); ++position) {
      const GraphId body = program.index().body_of(original.functions[position]);
      model->functions[position].body = model->store.add(without_conversions(program, body, model->store));
    }
    return model;
  }

  Analysis analysis;
  IdVector<NodeId, NodeId> originals;
};

}  // namespace

IdVector<NodeId, NodeId> pair_nodes(const Program& before, const Program& after, const Task& task) {
  const BareModel was(before, task);
  const BareModel now(after, task);
  const IdVector<NodeId, NodeId> successors = diff_models(was.analysis, now.analysis, {}, task).successors;
  IdVector<NodeId, NodeId> predecessors(after.index().nodes().size());
  for (const NodeId node : successors.ids()) {
    if (successors[node]) predecessors[now.originals[successors[node]]] = was.originals[node];
  }
  return predecessors;
}

bool is_quantization(const Program& program, NodeId node) {
  return program.is_conversion(node) && program.index().inputs(node).size() > 1;
}

ValueId unconverted(const Program& program, ValueId value) {
  // No real chain is as long, and a cycle must end.
  constexpr int longest_chain = 64;
  const Index& index = program.index();
  for (int step = 0;
       step < longest_chain && index[value].producer && program.is_conversion(index[value].producer); ++step)
    value = index.inputs(index[value].producer).front();
  return value;
}

}  // namespace graphlens
