#include "core/view/group_tree.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "core/view/ordering.h"

namespace graphlens::view {
namespace {

/// A scope with fewer nodes is not worth a group.
constexpr std::uint32_t smallest_scope = 4;
/// More children than this are cut into runs.
constexpr std::size_t widest_level = 150;
constexpr std::size_t shortest_run = 50;
constexpr std::size_t most_runs = 25;
/// More inputs, or outputs, than this are one group.
constexpr std::uint32_t most_ports = 12;
constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

}  // namespace

GroupTree::GroupTree(const Flow& flow, const Dependencies& dependencies, std::span<const VertexId> chosen)
    : flow_(&flow),
      dependencies_(&dependencies),
      order_(drawing_order(flow, dependencies)),
      scopes_(flow, dependencies, order_),
      position_(flow.vertices().size(), nowhere),
      graphs_(flow.index().graphs().size()),
      flat_graph_(chosen.empty() ? GraphId() : flow[chosen.front()].graph) {
  sort_by_graph(chosen);
}

void GroupTree::sort_by_graph(std::span<const VertexId> chosen) {
  const Flow& flow = *flow_;
  if (flat_graph_) {
    std::vector<bool> is_chosen(flow.vertices().size());
    for (const VertexId id : chosen) is_chosen[id.index()] = true;
    std::erase_if(order_,
                  [&](VertexId id) { return flow[id].graph == flat_graph_ && !is_chosen[id.index()]; });
  }
  for (const VertexId id : order_) ++graphs_[flow[id].graph].end;
  for (std::uint32_t start = 0; const GraphId graph : graphs_.ids()) {
    start += std::exchange(graphs_[graph], {start, start}).end;
  }
  for (const VertexId id : std::vector(order_)) {
    position_[id] = graphs_[flow[id].graph].end++;
    order_[position_[id]] = id;
  }
}

Item GroupTree::item_for(GraphId graph) const {
  Item item{.kind = BoxKind::graph, .begin = graphs_[graph].begin, .end = graphs_[graph].end, .graph = graph};
  item.scope = common_scope(nodes_of(item));
  return item;
}

bool GroupTree::holds(const Item& item, VertexId vertex) const {
  for (; vertex; vertex = flow_->owner_of((*flow_)[vertex].graph)) {
    if (position_[vertex] >= item.begin && position_[vertex] < item.end) return true;
  }
  return false;
}

bool GroupTree::can_open(const Item& item) const {
  return item.is_group() ? item.begin < item.end : !flow_->subgraphs(order_[item.begin]).empty();
}

GroupTree::Stretch GroupTree::nodes_of(const Item& graph) const {
  Stretch nodes{graph.begin, graph.end};
  const auto kind_at = [&](std::uint32_t position) { return (*flow_)[order_[position]].kind; };
  while (nodes.begin < nodes.end && kind_at(nodes.begin) == BoxKind::input) ++nodes.begin;
  while (nodes.begin < nodes.end && kind_at(nodes.end - 1) == BoxKind::output) --nodes.end;
  return nodes;
}

ScopeId GroupTree::common_scope(Stretch stretch) const {
  if (stretch.begin == stretch.end) return top_scope;
  ScopeId scope = scopes_.of(order_[stretch.begin]);
  for (std::uint32_t at = stretch.begin; at < stretch.end && scope != top_scope; ++at) {
    scope = scopes_.common(scope, scopes_.of(order_[at]));
  }
  return scope;
}

/// Brings the members of each child scope together, as far as the edges allow.
void GroupTree::gather_scopes(Stretch stretch, ScopeId scope) {
  std::vector<std::uint32_t> unit_at;
  std::unordered_map<std::uint32_t, std::uint32_t> unit_of_scope;
  std::uint32_t units = 0;
  for (std::uint32_t at = stretch.begin; at < stretch.end; ++at) {
    const ScopeId child = scopes_.step_towards(scope, scopes_.of(order_[at]));
    unit_at.push_back(child ? unit_of_scope.try_emplace(child.index(), units).first->second : units);
    if (unit_at.back() == units) ++units;
  }
  if (std::ranges::is_sorted(unit_at)) return;

  std::vector<std::vector<std::uint32_t>> positions(units);
  for (std::uint32_t at = stretch.begin; at < stretch.end; ++at) {
    positions[unit_at[at - stretch.begin]].push_back(at);
  }
  Dependencies between_units;
  for (const auto& unit : positions) {
    between_units.add_vertex();
    for (const std::uint32_t at : unit) {
      for (const std::uint32_t source : dependencies_->of(order_[at].index())) {
        const std::uint32_t offset = position_[VertexId(source)] - stretch.begin;
        if (offset < unit_at.size()) between_units.add_edge(unit_at[offset]);
      }
    }
  }

  std::vector<VertexId> gathered;
  for_each_component(between_units, [&](std::span<const std::uint32_t> component, bool /*is_cycle*/) {
    std::vector<std::uint32_t> all;
    for (const std::uint32_t unit : component) all.append_range(positions[unit]);
    std::ranges::sort(all);
    for (const std::uint32_t at : all) gathered.push_back(order_[at]);
  });
  for (std::uint32_t at = stretch.begin; const VertexId id : gathered) {
    order_[at] = id;
    position_[id] = at++;
  }
}

void GroupTree::add_vertices(Stretch stretch, std::vector<Item>& items) const {
  for (std::uint32_t at = stretch.begin; at < stretch.end; ++at) {
    items.push_back(
        {.kind = (*flow_)[order_[at]].kind, .begin = at, .end = at + 1, .scope = scopes_.of(order_[at])});
  }
}

std::vector<Item> GroupTree::split_by_scope(Stretch stretch, ScopeId scope) const {
  const auto child_at = [&](std::uint32_t at) { return scopes_.step_towards(scope, scopes_.of(order_[at])); };
  std::vector<Item> items;
  for (Stretch part{stretch.begin, stretch.begin}; part.end < stretch.end; part.begin = part.end) {
    const ScopeId child = child_at(part.end++);
    while (part.end < stretch.end && child_at(part.end) == child) ++part.end;
    if (child && part.end - part.begin >= smallest_scope) {
      items.push_back(
          {.kind = BoxKind::scope, .begin = part.begin, .end = part.end, .scope = common_scope(part)});
    } else {
      add_vertices(part, items);
    }
  }
  return items;
}

/// For each item, how many edges between the items pass its start.
std::vector<std::int64_t> GroupTree::edges_across(std::span<const Item> items) const {
  const std::uint32_t start = items.front().begin;
  std::vector<std::int64_t> passing(items.back().end - start + 1);
  for (std::uint32_t at = start; at < items.back().end; ++at) {
    for (const std::uint32_t source : dependencies_->of(order_[at].index())) {
      const std::uint32_t from = position_[VertexId(source)];
      if (from < start || from >= at) continue;
      ++passing[from - start + 1];
      --passing[at - start + 1];
    }
  }
  std::partial_sum(passing.begin(), passing.end(), passing.begin());
  std::vector<std::int64_t> across;
  for (const Item& item : items) across.push_back(passing[item.begin - start]);
  return across;
}

/// Cuts near equal lengths, at the places that the fewest edges cross.
std::vector<Item> GroupTree::cut_into_runs(std::vector<Item> items, ScopeId scope) const {
  if (items.size() <= widest_level) return items;
  std::size_t length = shortest_run;
  while (items.size() > length * most_runs) length *= 10;
  const std::size_t slack = length / 4;
  const std::vector<std::int64_t> across = edges_across(items);

  std::vector<Item> runs;
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    const std::size_t due = begin + length;
    end = due + slack + 1 < items.size() ? due : items.size();
    for (std::size_t distance = 1; distance <= slack && end < items.size(); ++distance) {
      for (const std::size_t cut : {due - distance, due + distance}) {
        if (across[cut] < across[end]) end = cut;
      }
    }
    Item& run = runs.emplace_back(BoxKind::run, items[begin].begin, items[end - 1].end, scope);
    for (const Item& item : std::span(items).subspan(begin, end - begin)) {
      if (const ScopeId child = scopes_.step_towards(scope, item.scope)) {
        if (!run.first) run.first = child;
        run.last = child;
      }
    }
  }
  return runs;
}

std::vector<Item> GroupTree::level(Stretch stretch, ScopeId scope) {
  gather_scopes(stretch, scope);
  return cut_into_runs(split_by_scope(stretch, scope), scope);
}

void GroupTree::add_ports(Stretch stretch, std::vector<Item>& items) const {
  if (stretch.end - stretch.begin > most_ports) {
    items.push_back({.kind = BoxKind::run, .begin = stretch.begin, .end = stretch.end});
  } else {
    add_vertices(stretch, items);
  }
}

std::vector<Item> GroupTree::children_of(const Item& item) {
  std::vector<Item> children;
  if (!item.is_group()) {
    for (const GraphId graph : flow_->subgraphs(order_[item.begin])) children.push_back(item_for(graph));
  } else if (item.kind != BoxKind::graph) {
    children = level({item.begin, item.end}, item.scope);
  } else if (item.graph == flat_graph_) {
    add_vertices({item.begin, item.end}, children);
  } else {
    const Stretch nodes = nodes_of(item);
    add_ports({item.begin, nodes.begin}, children);
    children.append_range(level(nodes, item.scope));
    add_ports({nodes.end, item.end}, children);
  }
  return children;
}

}  // namespace graphlens::view
