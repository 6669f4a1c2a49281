#include <algorithm>

#include "core/diff/keys.h"
#include "core/diff/matching.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

struct Port {
  std::uint32_t position;
  std::uint64_t name;
  std::uint64_t type;
};

Port listed_port(const std::vector<const Declaration*>& declarations, std::size_t position) {
  const Declaration& declaration = *declarations[position];
  return {static_cast<std::uint32_t>(position), hash_bytes(declaration.name.text()),
          hash_bytes(format_as(type_of(declaration.type)))};
}

/// Those with a default are weights, and are paired by their readers.
std::vector<Port> input_ports_of(const Index& index, GraphId graph) {
  std::vector<Port> ports;
  const GraphEntry& entry = index[graph];
  for (std::size_t i = 0; i < entry.inputs.size(); ++i) {
    if (index[entry.inputs[i]].initializer == nullptr) ports.push_back(listed_port(entry.graph->inputs, i));
  }
  return ports;
}

std::vector<Port> output_ports_of(const Index& index, GraphId graph) {
  std::vector<Port> ports;
  const auto& outputs = index[graph].graph->outputs;
  ports.reserve(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) ports.push_back(listed_port(outputs, i));
  return ports;
}

std::uint64_t set_of_names(const std::vector<Port>& ports) {
  std::uint64_t sum = 0;
  for (const Port& port : ports) sum += port.name;
  return sum;
}

/// A caller passes the main graph's inputs by name, and any other graph's by position. But an exporter may
/// have renumbered the names, so the main graph's go by position too if the names changed and the types did
/// not.
bool position_decides(const std::vector<Port>& before, const std::vector<Port>& after, bool is_main) {
  if (before.size() != after.size()) return false;
  return !is_main || (set_of_names(before) != set_of_names(after) &&
                      std::ranges::equal(before, after, {}, &Port::type, &Port::type));
}

Positions pair_ports(std::vector<Port> before, std::vector<Port> after, std::size_t new_size, bool is_main) {
  Positions positions(new_size);
  std::vector<bool> is_taken(before.empty() ? 0 : before.back().position + 1);
  const auto pair_by = [&](std::uint64_t Port::* key) {
    const auto keyed = [&](const std::vector<Port>& ports) {
      Keyed<std::uint32_t> items;
      for (const Port& port : ports) items.emplace_back(port.*key, port.position);
      return items;
    };
    for_each_equal_key(keyed(before), keyed(after), [&](std::uint32_t old_at, std::uint32_t new_at, bool) {
      positions[new_at] = old_at;
      is_taken[old_at] = true;
    });
    std::erase_if(before, [&](const Port& port) { return is_taken[port.position]; });
    std::erase_if(after, [&](const Port& port) { return positions[port.position].has_value(); });
  };

  if (!position_decides(before, after, is_main)) pair_by(&Port::name);
  if (before.size() != after.size()) {
    pair_by(&Port::type);
    return positions;
  }
  for (std::size_t i = 0; i < after.size(); ++i) positions[after[i].position] = before[i].position;
  return positions;
}

}  // namespace

Matching::Matching(const Sides& sides)
    : graphs(sides.before.index().graphs().size(), sides.after.index().graphs().size()),
      nodes(sides.before.index().nodes().size(), sides.after.index().nodes().size()),
      values(sides.before.index().values().size(), sides.after.index().values().size()),
      outputs(sides.after.index().graphs().size()) {}

void match_ports(const Sides& sides, GraphId old_graph, GraphId new_graph, Matching& matching) {
  const Index& before = sides.before.index();
  const Index& after = sides.after.index();
  const bool is_main = new_graph == main_graph;
  matching.graphs.pair(old_graph, new_graph);
  matching.outputs[new_graph] =
      pair_ports(output_ports_of(before, old_graph), output_ports_of(after, new_graph),
                 after[new_graph].outputs.size(), is_main);

  const Positions inputs = pair_ports(input_ports_of(before, old_graph), input_ports_of(after, new_graph),
                                      after[new_graph].inputs.size(), is_main);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const auto old_position = inputs[i]) {
      matching.values.pair(before[old_graph].inputs[*old_position], after[new_graph].inputs[i]);
    }
  }
}

}  // namespace graphlens::diff
