#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/ir/port_name.h"
#include "frontends/ge/file_facts.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/catalogue.h"
#include "frontends/ge/writer/encoder.h"

namespace graphlens::ge {
namespace {

/// The list may be empty, and then stays so: GE finds the input nodes itself.
void list_inputs(proto::Patch& patch, const Graph& graph) {
  const std::vector<std::string_view> listed = patch.old_contents(graph_field::input);
  if (listed.empty() && !graph.encoded.empty()) return;
  std::unordered_set<std::string_view> unlisted;
  for (const Node* node : graph.nodes) unlisted.insert(node->name.text());
  proto::WireMessage& fields = patch.replace(graph_field::input);
  for (const std::string_view entry : listed) {
    if (unlisted.erase(parse_edge(entry).node) > 0) fields.add_bytes(graph_field::input, entry);
  }
  for (const Node* node : graph.nodes) {
    if (node->encoded.empty() && role_of_op(node->op.text()) == NodeRole::input &&
        unlisted.contains(node->name.text()))
      fields.add_copy(graph_field::input, fmt::format("{}:0", node->name));
  }
}

/// The file's list mixes outputs and kept nodes, and may name a kept node by any of its ports.
bool lists_same_outputs(const proto::Patch& patch, const Graph& graph) {
  auto output = graph.outputs.begin();
  auto kept = graph.kept_nodes.begin();
  for (const std::string_view entry : patch.old_contents(graph_field::output)) {
    const Edge edge = parse_edge(entry);
    if (output != graph.outputs.end() && !edge.is_control &&
        (*output)->name == output_name(edge.node, edge.port)) {
      ++output;
    } else if (kept != graph.kept_nodes.end() && *kept == edge.node) {
      ++kept;
    } else if (!edge.node.empty()) {
      return false;
    }
  }
  return output == graph.outputs.end() && kept == graph.kept_nodes.end();
}

void list_outputs(proto::Patch& patch, const Graph& graph) {
  std::unordered_map<std::uint32_t, const Node*> nodes;
  if (!graph.kept_nodes.empty()) {
    for (const Node* node : graph.nodes) nodes.emplace(node->name.id(), node);
  }
  const auto is_there = [&](Name name) { return nodes.contains(name.id()); };
  if (std::ranges::all_of(graph.kept_nodes, is_there) && lists_same_outputs(patch, graph)) return;

  proto::WireMessage& fields = patch.replace(graph_field::output);
  for (const Declaration* output : graph.outputs) {
    const PortName port = split_port(output->name.text());
    fields.add_copy(graph_field::output, fmt::format("{}:{}", port.node, port.port));
  }

  for (const Name name : graph.kept_nodes) {
    if (const auto found = nodes.find(name.id()); found != nodes.end())
      fields.add_copy(graph_field::output, fmt::format("{}:{}", name, is_sink(*found->second) ? 0 : -1));
  }
}

struct EncodedGraph {
  Name name;
  proto::WireMessage message;
};

/// New graphs come after those that were read.
void restore_order(std::span<EncodedGraph> graphs, std::span<const Name> as_read) {
  std::unordered_map<std::uint32_t, std::size_t> positions;
  for (std::size_t position = 0; position < as_read.size(); ++position)
    positions.emplace(as_read[position].id(), position);
  std::ranges::stable_sort(graphs, {}, [&](const EncodedGraph& graph) {
    const auto found = positions.find(graph.name.id());
    return found != positions.end() ? found->second : as_read.size();
  });
}

/// In the order of their roles.
std::vector<const Graph*> subgraphs_of(const Node& node) {
  const OpSchema* schema = find_schema(node.op.text());
  std::vector<const Attribute*> holders;
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.graphs().empty()) holders.push_back(&attribute);
  }
  if (schema != nullptr) {
    std::ranges::stable_sort(holders, {}, [&](const Attribute* holder) {
      return std::ranges::find(schema->subgraphs, holder->name.text());
    });
  }
  std::vector<const Graph*> graphs;
  for (const Attribute* holder : holders) graphs.append_range(holder->graphs());
  return graphs;
}

}  // namespace

proto::WireMessage Encoder::encode_model() {
  const Name root = model_.main.name;
  graph_names_.emplace(root.text());
  pending_.push_back({&model_.main, std::string(root.text())});
  std::vector<EncodedGraph> graphs;
  const auto add_pending = [&] {
    while (graphs.size() < pending_.size()) {
      // Encoding it adds to the list that it is from.
      const NamedGraph next = pending_[graphs.size()];
      graphs.push_back({next.graph->name, encode_graph(next)});
    }
  };
  add_pending();
  for (const Function& function : model_.functions) {
    pending_.push_back({function.body, claim_name(function.name.text())});
    add_pending();
  }
  restore_order(std::span(graphs).subspan(1), facts_of(model_).graph_names);
  proto::Patch patch(model_.encoded);
  proto::WireMessage& fields = patch.replace(model_field::graph);
  for (EncodedGraph& graph : graphs) fields.add_message(model_field::graph, std::move(graph.message));
  return patch.finish();
}

std::string Encoder::claim_name(std::string_view wanted) {
  if (wanted.empty()) wanted = "subgraph";
  std::string name(wanted);
  while (!graph_names_.insert(name).second) name = fmt::format("{}_{}", wanted, ++renamed_graphs_);
  return name;
}

proto::WireMessage Encoder::encode_graph(const NamedGraph& named) {
  const Graph& graph = *named.graph;
  proto::Patch patch(graph.encoded);
  if (patch.old_text(graph_field::name) != named.name)
    patch.replace(graph_field::name).add_copy(graph_field::name, named.name);
  list_inputs(patch, graph);
  list_outputs(patch, graph);
  if (graph.encoded.empty())
    add_attributes(patch.replace(graph_field::attr), graph_field::attr, graph.attributes);

  // A dump of nodes and edges alone stays one.
  const bool pads_ports = std::ranges::any_of(
      graph.nodes, [](const Node* node) { return node->encoded.empty() || has_descriptors(*node); });
  proto::WireMessage& ops = patch.replace(graph_field::op);
  for (const Node* node : graph.nodes) ops.add_message(graph_field::op, encode_op(*node, pads_ports));
  return patch.finish();
}

std::vector<std::string> Encoder::name_subgraphs(const Node& node) {
  const std::span<const Name> stated = node.details->subgraph_names;
  std::vector<std::string> names;
  for (const Name name : stated) names.emplace_back(name.text());
  if (!node.has_subgraphs) return names;
  auto next = stated.begin();
  for (const Graph* graph : subgraphs_of(node)) {
    pending_.push_back({graph, claim_name(graph->name.text())});
    const auto place = std::find(next, stated.end(), graph->name);
    if (place == stated.end()) {
      names.push_back(pending_.back().name);
    } else {
      names[place - stated.begin()] = pending_.back().name;
      next = place + 1;
    }
  }
  return names;
}

}  // namespace graphlens::ge
