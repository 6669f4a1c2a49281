#include "frontends/onnx/run/dead_branches.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/sizes.h"
#include "frontends/onnx/run/interpreter.h"

namespace graphlens::onnx {
namespace {

/// Each costs an analysis or two.
constexpr std::size_t most_tried_branches = 32;

/// The value that some Ifs' conditions are taken to have.
using Decisions = std::map<NodeId, bool>;

Name truth_name(Store& store, bool truth) { return store.intern(fmt::format("graphlens:{}", truth)); }

Graph with_decisions(const Index& index, GraphId id, const Decisions& decisions, Store& store) {
  Graph graph = *index[id].graph;
  for (const NodeId node : index[id].nodes) {
    if (!index[node].has_subgraphs) continue;
    Node record = index[node];
    if (decisions.contains(node))
      record.inputs = store.copy(std::vector{truth_name(store, decisions.at(node))});
    std::vector attributes(std::from_range, record.attributes);
    auto subgraph = index.subgraphs(node).begin();
    for (Attribute& attribute : attributes) {
      std::vector<const Graph*> graphs(attribute.graphs().size());
      for (const Graph*& each : graphs)
        each = store.add(with_decisions(index, *subgraph++, decisions, store));
      if (!graphs.empty()) attribute.values = store.copy(graphs);
    }
    record.attributes = store.copy(attributes);
    record.encoded = {};
    graph.nodes[index[id].nodes.position_of(node)] = store.add(record);
  }
  return graph;
}

/// Its nodes and graphs keep their ids.
AnalysisPtr analyse_with(const Analysis& analysis, const Decisions& decisions) {
  auto model = std::make_shared<Model>(analysis.model().fork());
  model->main = with_decisions(analysis.index(), main_graph, decisions, model->store);
  for (const bool truth : {false, true}) {
    model->main.initializers.push_back(model->store.add(Tensor{.name = truth_name(model->store, truth),
                                                               .dtype = DType::boolean,
                                                               .bytes = {truth ? "\1" : "\0", 1}}));
  }
  AnalysisOptions options = analysis.options();
  options.allows_assumptions = options.use_declarations = false;
  return std::make_shared<const Analysis>(std::move(model), std::move(options), nullptr, Task());
}

/// Whether only Ifs lie around it, so that it is decided once in a run.
bool is_decided_once(const Index& index, GraphId graph) {
  for (; index[graph].owner; graph = index[graph].parent) {
    if (!is_standard_op(index[index[graph].owner], "If") || !is_interpreted(index, index[graph].owner))
      return false;
  }
  return graph == main_graph;
}

/// A node that is run whenever the branch is, and cannot take its inputs' shapes.
NodeId failure_with(const Program& program, const FactTables& tables, GraphId branch) {
  const Index& index = program.index();
  std::vector<GraphId> around;
  for (GraphId graph = branch; graph; graph = index[graph].parent) around.push_back(graph);
  for (const auto& [node, findings] : tables.findings) {
    GraphId graph = index.graph_of(node);
    while (index[graph].parent && !std::ranges::contains(around, graph) && tables.guards[graph].is(1))
      graph = index[graph].parent;
    if (std::ranges::contains(around, graph) && program.is_needed(node) &&
        std::ranges::any_of(findings, &Finding::stops_run))
      return node;
  }
  return {};
}

}  // namespace

std::map<GraphId, NodeId> find_dead_branches(const Program& program, std::span<const GraphId> branches) {
  const Index& index = program.index();
  std::map<GraphId, NodeId> dead;
  Decisions decisions;
  // With the dead branches so far left out.
  AnalysisPtr alive;
  for (const GraphId branch : branches.first(std::min(branches.size(), most_tried_branches))) {
    if (!is_decided_once(index, branch)) continue;
    if (alive && alive->sizes().tables().guards[branch].is(0)) {
      dead.emplace(branch, NodeId());
      continue;
    }
    const NodeId owner = index[branch].owner;
    Decisions taken = decisions;
    taken[owner] = index[branch].attribute->name == "then_branch";
    const NodeId failure =
        failure_with(program, analyse_with(program.analysis(), taken)->sizes().tables(), branch);
    if (!failure) continue;
    dead.emplace(branch, failure);
    decisions[owner] = !taken[owner];
    alive = analyse_with(program.analysis(), decisions);
  }
  return dead;
}

}  // namespace graphlens::onnx
