#include "frontends/ge/reader/nesting.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "frontends/ge/ops/catalogue.h"
#include "frontends/protobuf/wire.h"

namespace graphlens::ge {
namespace {

class Nester {
 public:
  Nester(std::vector<ListedGraph> listed, Model& model)
      : listed_(std::move(listed)), is_placed_(listed_.size()), model_(model) {
    for (std::size_t position = 1; position < listed_.size(); ++position) {
      if (const Name name = listed_[position].graph.name; !name.empty())
        by_name_.emplace(name.id(), position);
    }
  }

  std::vector<std::size_t> run() && {
    std::unordered_set<std::uint32_t> named;
    for (const ListedGraph& listed : listed_) {
      for (const Node* node : listed.graph.nodes) {
        for (const Name name : node->details->subgraph_names) named.insert(name.id());
      }
    }
    model_.main = complete(0, 0);
    // What is left after the first round only names itself, in a ring.
    for (const bool takes_named : {false, true}) {
      for (std::size_t position = 1; position < listed_.size(); ++position) {
        if (is_placed_[position] || (!takes_named && named.contains(listed_[position].graph.name.id())))
          continue;
        const Graph* body = keep(position, 0);
        model_.functions.push_back({.name = body->name, .body = body, .is_detached_graph = true});
      }
    }
    return std::move(order_);
  }

 private:
  Graph complete(std::size_t position, std::size_t depth) {
    proto::require_nesting_within_limit(depth);
    is_placed_[position] = true;
    order_.push_back(position);
    Graph graph = std::move(listed_[position].graph);
    for (const Node*& node : graph.nodes) {
      if (!node->details->subgraph_names.empty()) node = with_subgraphs(*node, depth + 1);
    }
    return graph;
  }

  const Graph* keep(std::size_t position, std::size_t depth) {
    Graph graph = complete(position, depth);
    const Graph* before = listed_[position].before;
    const bool is_same = before != nullptr && before->nodes == graph.nodes &&
                         before->outputs == graph.outputs && before->encoded == graph.encoded;
    return is_same ? before : model_.store.add(std::move(graph));
  }

  const Node* with_subgraphs(const Node& node, std::size_t depth) {
    const std::span<const Name> names = node.details->subgraph_names;
    const OpSchema* schema = find_schema(node.op.text());
    const auto roles = schema != nullptr ? std::span(schema->subgraphs) : std::span<const std::string>();
    std::vector<Attribute> attributes;
    std::vector<const Graph*> had;
    for (const Attribute& attribute : node.attributes) {
      had.append_range(attribute.graphs());
      if (attribute.type.kind != AttributeKind::graph) attributes.push_back(attribute);
    }

    Store& store = model_.store;
    const bool has_roles = names.size() <= roles.size();
    std::vector<const Graph*> graphs;
    for (std::size_t role = 0; role < names.size(); ++role) {
      const auto found = by_name_.find(names[role].id());
      if (found == by_name_.end() || is_placed_[found->second]) continue;
      graphs.push_back(keep(found->second, depth));
      if (has_roles)
        attributes.push_back(
            {store.intern(roles[role]), {AttributeKind::graph}, store.copy(std::array{graphs.back()})});
    }
    if (graphs == had) return &node;
    if (!has_roles && !graphs.empty()) {
      const Name role = store.intern(roles.size() == 1 ? roles.front() : "subgraphs");
      attributes.push_back({role, {AttributeKind::graph, true}, store.copy(graphs)});
    }
    Node copy = node;
    copy.attributes = store.copy(attributes);
    return store.add(copy);
  }

  std::vector<ListedGraph> listed_;
  std::vector<bool> is_placed_;
  Model& model_;
  std::unordered_map<std::uint32_t, std::size_t> by_name_;
  std::vector<std::size_t> order_;
};

}  // namespace

std::vector<std::size_t> nest_graphs(std::vector<ListedGraph> listed, Model& model) {
  return Nester(std::move(listed), model).run();
}

}  // namespace graphlens::ge
