#include "core/diff/node_pairs.h"

#include <algorithm>
#include <ranges>

#include "core/diff/keys.h"
#include "core/support/hash.h"

namespace graphlens::diff {
namespace {

/// More add no certainty, only time.
constexpr std::size_t most_weighed_edges = 8;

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
bool is_told_by_outputs(const Index& index, NodeId node) {
  if (index.outputs(node).empty()) return false;
  const ValueEntry& first = index[index.outputs(node)[0]];
  return !first.name.empty() && !first.is_ambiguous;
}

/// Weighs the two ends of an edge that should lead to the same value.
void weigh(const Pairing<ValueId>& values, ValueId old_value, ValueId new_value, int& shared,
           Evidence& evidence) {
  const ValueId old_partner = values.after(old_value);
  const ValueId new_partner = values.before(new_value);
  if (old_partner && old_partner == new_value) {
    ++shared;
  } else if (old_partner && new_partner) {
    ++evidence.crossed;
  } else if (old_partner || new_partner) {
    ++evidence.broken;
  }
}

}  // namespace

NodePairs::NodePairs(const Sides& sides, Names names)
    : sides_(sides),
      before_(sides.before.index()),
      after_(sides.after.index()),
      names_(names),
      matching_(sides),
      exits_(before_.values().size(), after_.values().size()) {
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
    if (exits_.are_free(old_value, new_value)) exits_.pair(old_value, new_value);
  });
  new_graphs_.push_back(new_graph);
  if (names_ == Names::distrusted) return;
  pair_identical(old_graph, new_graph);
  if (names_ == Names::decisive || (before_.names_identify_nodes() && after_.names_identify_nodes()))
    pair_namesakes(old_graph, new_graph);
}

/// Where edges name nodes, a name is what a node is known by.
void NodePairs::pair_namesakes(GraphId old_graph, GraphId new_graph) {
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
                       if (names_ != Names::decisive && !same_op(before_[old_node], after_[new_node])) return;
                       pair(old_node, new_node);
                       ++matching_.identical_nodes;
                     });
}

void NodePairs::pair_identical(GraphId old_graph, GraphId new_graph) {
  const auto try_pair = [&](NodeId old_node, NodeId new_node) {
    if (!matching_.nodes.are_free(old_node, new_node) || !are_identical(old_node, new_node)) return;
    pair(old_node, new_node);
    ++matching_.identical_nodes;
  };
  // A shared record is what the search by name would find, so this only saves time.
  Keyed<NodeId> new_nodes;
  for (const NodeId new_node : after_[new_graph].nodes) {
    const NodeId shared = before_.find(after_[new_node]);
    if (shared && before_.graph_of(shared) == old_graph && is_told_by_outputs(before_, shared) &&
        is_told_by_outputs(after_, new_node)) {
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

/// The weights that they read count too: when layers are renumbered, those alone tell them apart.
bool NodePairs::are_identical(NodeId old_node, NodeId new_node) const {
  const Node& a = before_[old_node];
  const Node& b = after_[new_node];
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

void NodePairs::weigh_readers(ValueId old_value, ValueId new_value, Evidence& evidence) const {
  // What stands where the value's partner should: it is taken, or else may be a node in between.
  const auto weigh_other = [&](ValueId partner) { ++(partner ? evidence.crossed : evidence.broken); };
  const auto weigh_new = [&](ValueId found) {
    if (found == new_value) {
      ++evidence.shared_readers;
    } else {
      weigh_other(matching_.values.before(found));
    }
  };
  const auto weigh_old = [&](ValueId found) {
    if (found != old_value) weigh_other(matching_.values.after(found));
  };
  if (const ValueId exit = exits_.after(old_value)) weigh_new(exit);
  if (const ValueId exit = exits_.before(new_value)) weigh_old(exit);
  for (const Use use : before_.uses(old_value) | std::views::take(most_weighed_edges)) {
    if (const NodeId reader = matching_.nodes.after(use.node)) weigh_new(input_at(after_, reader, use.slot));
  }
  for (const Use use : after_.uses(new_value) | std::views::take(most_weighed_edges)) {
    if (const NodeId reader = matching_.nodes.before(use.node))
      weigh_old(input_at(before_, reader, use.slot));
  }
}

Evidence NodePairs::evidence(NodeId old_node, NodeId new_node) const {
  Evidence evidence;
  const auto old_inputs = before_.inputs(old_node);
  const auto new_inputs = after_.inputs(new_node);
  for (std::size_t slot = 0; slot < std::min({old_inputs.size(), new_inputs.size(), most_weighed_edges});
       ++slot) {
    weigh(matching_.values, old_inputs[slot], new_inputs[slot], evidence.shared_inputs, evidence);
  }
  const auto old_outputs = before_.outputs(old_node);
  const auto new_outputs = after_.outputs(new_node);
  for (std::size_t slot = 0; slot < std::min({old_outputs.size(), new_outputs.size(), most_weighed_edges});
       ++slot) {
    weigh_readers(old_outputs[slot], new_outputs[slot], evidence);
  }
  return evidence;
}

bool NodePairs::release_doubtful() {
  std::vector<NodeId> doubtful;
  const auto doubt_producers = [&](ValueId old_value, ValueId new_value) {
    const ValueId old_partner = matching_.values.after(old_value);
    const ValueId new_partner = matching_.values.before(new_value);
    if (old_partner ? old_partner == new_value : !new_partner) return false;
    if (old_partner) doubtful.push_back(before_[old_value].producer);
    if (new_partner) doubtful.push_back(before_[new_partner].producer);
    return true;
  };
  for (const NodeId old_node : before_.nodes()) {
    const NodeId new_node = matching_.nodes.after(old_node);
    if (!new_node) continue;
    const auto inputs = before_.inputs(old_node);
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (doubt_producers(inputs[slot], input_at(after_, new_node, slot))) doubtful.push_back(old_node);
    }
  }
  for (const GraphId graph : after_.graphs()) for_each_output_pair(sides_, matching_, graph, doubt_producers);

  // The pairs within subgraphs rest on their owners'.
  std::erase_if(doubtful, [&](NodeId node) { return !node || before_[node].has_subgraphs; });
  if (names_ == Names::trusted && before_.names_identify_nodes()) {
    std::erase_if(doubtful, [&](NodeId node) {
      const NodeId partner = matching_.nodes.after(node);
      return partner && same_name(before_[node].name, after_[partner].name);
    });
  }
  for (const NodeId node : doubtful) {
    if (!matching_.nodes.after(node)) continue;
    matching_.nodes.release(node);
    for (const ValueId output : before_.outputs(node)) matching_.values.release(output);
  }
  return !doubtful.empty();
}

}  // namespace graphlens::diff
