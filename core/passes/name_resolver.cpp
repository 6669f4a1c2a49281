#include "core/passes/name_resolver.h"

#include <algorithm>
#include <numeric>

#include "core/ops/dialect.h"

namespace graphlens {

bool is_weight(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  if (entry.kind != ValueKind::input) return entry.kind == ValueKind::initializer;
  return entry.initializer != nullptr && entry.graph == main_graph &&
         !index.model().dialect->may_feed_initializers(index.model());
}

NameResolver::NameResolver(const Index& index)
    : index_(&index),
      values_(index.values().size()),
      starts_(index.model().store.name_count() + 1),
      last_within_(index.graphs().size(), main_graph) {
  for (const ValueId value : index.values()) ++starts_[index[value].name.id()];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t i = values_.size(); i-- > 0;) values_[--starts_[index[ValueId(i)].name.id()]] = ValueId(i);

  for (std::size_t i = index.graphs().size(); i-- > 0;) {
    const GraphId graph(i);
    last_within_[graph] = std::max(last_within_[graph], graph);
    if (const GraphId parent = index[graph].parent) {
      last_within_[parent] = std::max(last_within_[parent], last_within_[graph]);
    }
  }
}

ValueId NameResolver::find_own(GraphId graph, Name name) const {
  const auto named = values_named(name, graph);
  return !named.empty() && (*index_)[named.front()].graph == graph ? named.front() : ValueId();
}

ValueId NameResolver::find(GraphId graph, Name name) const {
  for (; graph; graph = (*index_)[graph].parent) {
    if (const ValueId value = find_own(graph, name)) return value;
  }
  return {};
}

bool NameResolver::is_name_reused(ValueId value) const {
  const ValueEntry& entry = (*index_)[value];
  const auto named = values_named(entry.name, entry.graph);
  return named.size() > 1 && encloses(entry.graph, (*index_)[named[1]].graph);
}

bool NameResolver::encloses(GraphId outer, GraphId inner) const {
  return outer <= inner && inner <= last_within_[outer];
}

std::span<const ValueId> NameResolver::values_named(Name name, GraphId from) const {
  if (name.empty() || name.id() + 1 >= starts_.size()) return {};
  const auto all =
      std::span(values_).subspan(starts_[name.id()], starts_[name.id() + 1] - starts_[name.id()]);
  const auto graph_of = [&](ValueId value) { return (*index_)[value].graph; };
  return {std::ranges::lower_bound(all, from, {}, graph_of), all.end()};
}

}  // namespace graphlens
