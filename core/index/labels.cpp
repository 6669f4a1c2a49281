#include "core/index/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/support/parsing.h"

namespace graphlens {
namespace {

std::string function_path(const Function& function) {
  return fmt::format("{}::{}{}{}", function.domain, function.name, function.overload.empty() ? "" : ":",
                     function.overload);
}

/// Each fault of a node repeats its label, so a huge name would be paid for many times over.
std::string abridged(std::string_view name) {
  constexpr std::size_t longest_in_label = 500;
  if (name.size() <= longest_in_label) return std::string(name);
  return fmt::format("{}...{}", name.substr(0, longest_in_label / 2),
                     name.substr(name.size() - (longest_in_label / 2)));
}

}  // namespace

std::string path_of(const Index& index, GraphId graph) {
  const GraphEntry& entry = index[graph];
  if (entry.function == nullptr && !entry.owner) return "main";
  if (!entry.owner)
    return index.rules().has_opsets ? function_path(*entry.function)
                                    : std::string(entry.function->name.text());

  const Node& owner = index[entry.owner];
  const std::string owner_name =
      owner.name.empty() ? fmt::format("{}#{}", owner.op, index[entry.parent].nodes.position_of(entry.owner))
                         : std::string(owner.name.text());
  std::string path = fmt::format("{}/{}.{}", path_of(index, entry.parent), owner_name, entry.attribute->name);
  if (entry.attribute->type.is_list) {
    const auto graphs = entry.attribute->graphs();
    path += fmt::format("[{}]", std::ranges::find(graphs, entry.graph) - graphs.begin());
  }
  return path;
}

std::string id_of(const Index& index, NodeId node) {
  const GraphId graph = index.graph_of(node);
  const std::uint32_t position = index[graph].nodes.position_of(node);
  return graph == main_graph ? fmt::format("main#{}", position)
                             : fmt::format("graph{}#{}", graph.index(), position);
}

NodeId node_with_id(const Index& index, std::string_view id) {
  constexpr std::string_view prefix = "graph";
  const std::size_t mark = id.find('#');
  if (mark == std::string_view::npos) return {};
  const std::string_view scope = id.substr(0, mark);
  std::optional<std::uint32_t> graph;
  if (scope == "main") graph = 0;
  if (scope.starts_with(prefix)) graph = parse_number<std::uint32_t>(scope.substr(prefix.size()));
  const auto position = parse_number<std::uint32_t>(id.substr(mark + 1));
  if (!graph || !position || *graph >= index.graphs().size()) return {};
  const IdRange<NodeId> nodes = index[GraphId(*graph)].nodes;
  return *position < nodes.size() ? nodes[*position] : NodeId();
}

std::string describe(const Node& node) {
  const std::string op = node.op.empty() ? "node" : abridged(node.op.text());
  if (!node.name.empty()) return fmt::format("{} '{}'", op, abridged(node.name.text()));
  const auto output = std::ranges::find_if_not(node.outputs, &Name::empty);
  if (output == node.outputs.end()) return fmt::format("an unnamed {}", op);
  return fmt::format("the {} that produces '{}'", op, abridged(output->text()));
}

std::string describe(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  switch (entry.kind) {
    case ValueKind::input: return fmt::format("input '{}'", entry.name);
    case ValueKind::initializer: return fmt::format("initializer '{}'", entry.name);
    case ValueKind::output: return describe(index[entry.producer]);
  }
  std::unreachable();
}

}  // namespace graphlens
