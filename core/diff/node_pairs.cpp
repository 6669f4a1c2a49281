#include "core/diff/node_pairs.h"

#include <algorithm>
#include <ranges>

#include "core/diff/keys.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

/// Further edges would add time, and little certainty.
constexpr std::size_t most_counted_edges = 8;

bool same_names(std::span<const Name> a, std::span<const Name> b) {
  return std::ranges::equal(a, b, same_name);
}

Keyed<GraphId> functions_by_name(const Index& index) {
  Keyed<GraphId> bodies;
  for (const Function& function : index.model().functions) {
    const std::uint64_t name = hash_mix(hash_bytes(function.domain.text()), hash_bytes(function.name.text()));
    bodies.emplace_back(hash_mix(name, hash_bytes(function.overload.text())), index.body_of(function));
  }
  return bodies;
}

Keyed<GraphId> subgraphs_by_attribute(const Index& index, NodeId node) {
  Keyed<GraphId> graphs;
  for (const GraphId graph : index.subgraphs(node)) {
    graphs.emplace_back(hash_bytes(index[graph].attribute->name.text()), graph);
  }
  return graphs;
}

std::uint64_t hash_of_names(const Node& node) {
  std::uint64_t hash = hash_bytes(node.name.text());
  for (const Name output : node.outputs) hash = hash_mix(hash, hash_bytes(output.text()));
  return hash;
}

/// Whether no other node of its graph can have the same outputs.
bool has_unique_output(const Index& index, NodeId node) {
  if (index.outputs(node).empty()) return false;
  const ValueEntry& first = index[index.outputs(node)[0]];
  return !first.name.empty() && !first.is_ambiguous;
}

/// Classifies two corresponding edges by the values that they read.
void count_edge(const Pairing<ValueId>& values, ValueId old_value, ValueId new_value, int& shared,
                EdgeCounts& counts) {
  const ValueId old_partner = values.after(old_value);
  const ValueId new_partner = values.before(new_value);
  if (old_partner && old_partner == new_value) {
    ++shared;
  } else if (old_partner && new_partner) {
    ++counts.crossed;
  } else if (old_partner || new_partner) {
    ++counts.broken;
  }
}

}  // namespace

NodePairs::NodePairs(const Sides& sides, NameUse names)
    : sides_(sides),
      before_(sides.before.index()),
      after_(sides.after.index()),
      names_(names),
      matching_(sides),
      graph_outputs_(before_.values().size(), after_.values().size()) {
  pair_graphs(main_graph, main_graph);
  pair_functions();
}

void NodePairs::pair_functions() {
  for_each_equal_key(functions_by_name(before_), functions_by_name(after_),
                     [&](GraphId old_body, GraphId new_body, bool) { pair_graphs(old_body, new_body); });
}

void NodePairs::pair_subgraphs(NodeId old_node, NodeId new_node) {
  for_each_equal_key(subgraphs_by_attribute(before_, old_node), subgraphs_by_attribute(after_, new_node),
                     [&](GraphId old_graph, GraphId new_graph, bool) { pair_graphs(old_graph, new_graph); });
}

void NodePairs::pair_graphs(GraphId old_graph, GraphId new_graph) {
  match_ports(sides_, old_graph, new_graph, matching_);
  for_each_output_pair(sides_, matching_, new_graph, [&](ValueId old_value, ValueId new_value) {
    if (graph_outputs_.are_free(old_value, new_value)) graph_outputs_.pair(old_value, new_value);
  });
  new_graphs_.push_back(new_graph);
  if (names_ == NameUse::ignored) return;
  pair_identical(old_graph, new_graph);
  if (names_ == NameUse::only || (before_.names_identify_nodes() && after_.names_identify_nodes()))
    pair_equal_names(old_graph, new_graph);
}

/// Pairs nodes of equal name, even if their inputs or attributes differ.
void NodePairs::pair_equal_names(GraphId old_graph, GraphId new_graph) {
  const auto by_name = [](const Index& index, GraphId graph, auto is_paired) {
    Keyed<NodeId> nodes;
    for (const NodeId node : index[graph].nodes) {
      if (!is_paired(node)) nodes.emplace_back(hash_bytes(index[node].name.text()), node);
    }
    return nodes;
  };
  for_each_equal_key(by_name(before_, old_graph, [&](NodeId node) { return matching_.nodes.after(node); }),
                     by_name(after_, new_graph, [&](NodeId node) { return matching_.nodes.before(node); }),
                     [&](NodeId old_node, NodeId new_node, bool) {
                       if (names_ != NameUse::only && !same_op(before_[old_node], after_[new_node])) return;
                       pair(old_node, new_node);
                       ++matching_.paired_by_name;
                     });
}

void NodePairs::pair_identical(GraphId old_graph, GraphId new_graph) {
  const auto try_pair = [&](NodeId old_node, NodeId new_node) {
    if (!matching_.nodes.are_free(old_node, new_node) || !are_identical(old_node, new_node)) return;
    pair(old_node, new_node);
    ++matching_.paired_by_name;
  };
  // A shared record is what the search by name would find, so this only saves time.
  Keyed<NodeId> new_nodes;
  for (const NodeId new_node : after_[new_graph].nodes) {
    const NodeId shared = before_.find(after_[new_node]);
    if (shared && before_.graph_of(shared) == old_graph && has_unique_output(before_, shared) &&
        has_unique_output(after_, new_node)) {
      try_pair(shared, new_node);
    } else {
      new_nodes.emplace_back(hash_of_names(after_[new_node]), new_node);
    }
  }
  Keyed<NodeId> old_nodes;
  for (const NodeId old_node : before_[old_graph].nodes) {
    if (!matching_.nodes.after(old_node)) old_nodes.emplace_back(hash_of_names(before_[old_node]), old_node);
  }
  for_each_equal_key(std::move(old_nodes), std::move(new_nodes),
                     [&](NodeId old_node, NodeId new_node, bool) { try_pair(old_node, new_node); });
}

/// Compares their weights too: after layers are renumbered, nothing else tells them apart.
bool NodePairs::are_identical(NodeId old_node, NodeId new_node) const {
  const Node& a = before_[old_node];
  const Node& b = after_[new_node];
  if (names_ == NameUse::trusted) return &a == &b || (same_op(a, b) && same_names(a.outputs, b.outputs));
  if (&a != &b && (!same_op(a, b) || !same_names(a.inputs, b.inputs) || !same_names(a.outputs, b.outputs) ||
                   a.attributes.size() != b.attributes.size())) {
    return false;
  }
  const auto is_same_attribute = [&](const Attribute& x, const Attribute& y) {
    return x.name == y.name.text() && !sides_.differ(x, y);
  };
  const auto is_same_weight = [&](ValueId x, ValueId y) {
    if (!x || !y || before_[x].initializer == nullptr || after_[y].initializer == nullptr) return true;
    return !sides_.differ(*before_[x].initializer, *after_[y].initializer);
  };
  return std::ranges::equal(a.attributes, b.attributes, is_same_attribute) &&
         std::ranges::equal(before_.inputs(old_node), after_.inputs(new_node), is_same_weight);
}

bool NodePairs::can_pair(NodeId old_node, NodeId new_node) const {
  return matching_.nodes.are_free(old_node, new_node) &&
         matching_.graphs.after(before_.graph_of(old_node)) == after_.graph_of(new_node) &&
         same_op(before_[old_node], after_[new_node]);
}

void NodePairs::pair(NodeId old_node, NodeId new_node) {
  matching_.nodes.pair(old_node, new_node);
  const auto old_outputs = before_.outputs(old_node);
  const auto new_outputs = after_.outputs(new_node);
  for (std::size_t slot = 0; slot < std::min(old_outputs.size(), new_outputs.size()); ++slot) {
    matching_.values.pair(old_outputs[slot], new_outputs[slot]);
  }
  if (after_[new_node].has_subgraphs) pair_subgraphs(old_node, new_node);
}

void NodePairs::count_reader_edges(ValueId old_value, ValueId new_value, EdgeCounts& counts) const {
  // A paired reader reads another value here. If that value is unpaired, it may come from an inserted node.
  const auto count_mismatch = [&](ValueId partner) { ++(partner ? counts.crossed : counts.broken); };
  const auto count_new = [&](ValueId found) {
    if (found == new_value) {
      ++counts.shared_readers;
    } else {
      count_mismatch(matching_.values.before(found));
    }
  };
  const auto count_old = [&](ValueId found) {
    if (found != old_value) count_mismatch(matching_.values.after(found));
  };
  if (const ValueId exit = graph_outputs_.after(old_value)) count_new(exit);
  if (const ValueId exit = graph_outputs_.before(new_value)) count_old(exit);
  for (const Use use : before_.uses(old_value) | std::views::take(most_counted_edges)) {
    if (const NodeId reader = matching_.nodes.after(use.node)) count_new(after_.input(reader, use.slot));
  }
  for (const Use use : after_.uses(new_value) | std::views::take(most_counted_edges)) {
    if (const NodeId reader = matching_.nodes.before(use.node)) count_old(before_.input(reader, use.slot));
  }
}

EdgeCounts NodePairs::edge_counts(NodeId old_node, NodeId new_node) const {
  EdgeCounts counts;
  const auto old_inputs = before_.inputs(old_node);
  const auto new_inputs = after_.inputs(new_node);
  for (std::size_t slot = 0; slot < std::min({old_inputs.size(), new_inputs.size(), most_counted_edges});
       ++slot) {
    count_edge(matching_.values, old_inputs[slot], new_inputs[slot], counts.shared_inputs, counts);
  }
  const auto old_outputs = before_.outputs(old_node);
  const auto new_outputs = after_.outputs(new_node);
  for (std::size_t slot = 0; slot < std::min({old_outputs.size(), new_outputs.size(), most_counted_edges});
       ++slot) {
    count_reader_edges(old_outputs[slot], new_outputs[slot], counts);
  }
  return counts;
}

bool NodePairs::unpair_at_changed_edges() {
  if (names_ == NameUse::trusted) return false;
  std::vector<NodeId> suspects;
  const auto suspect_producers = [&](ValueId old_value, ValueId new_value) {
    const ValueId old_partner = matching_.values.after(old_value);
    const ValueId new_partner = matching_.values.before(new_value);
    if (old_partner ? old_partner == new_value : !new_partner) return false;
    if (old_partner) suspects.push_back(before_[old_value].producer);
    if (new_partner) suspects.push_back(before_[new_partner].producer);
    return true;
  };
  for (const NodeId old_node : before_.nodes()) {
    const NodeId new_node = matching_.nodes.after(old_node);
    if (!new_node) continue;
    const auto inputs = before_.inputs(old_node);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (suspect_producers(inputs[slot], after_.input(new_node, slot))) suspects.push_back(old_node);
    }
  }
  for (const GraphId graph : after_.graphs())
    for_each_output_pair(sides_, matching_, graph, suspect_producers);

  // Owners of subgraphs stay paired, since the pairs inside depend on them.
  std::erase_if(suspects, [&](NodeId node) { return !node || before_[node].has_subgraphs; });
  if (names_ == NameUse::preferred && before_.names_identify_nodes()) {
    std::erase_if(suspects, [&](NodeId node) {
      const NodeId partner = matching_.nodes.after(node);
      return partner && same_name(before_[node].name, after_[partner].name);
    });
  }
  for (const NodeId node : suspects) {
    if (!matching_.nodes.after(node)) continue;
    matching_.nodes.release(node);
    for (const ValueId output : before_.outputs(node)) matching_.values.release(output);
  }
  return !suspects.empty();
}

}  // namespace graphlens::diff
