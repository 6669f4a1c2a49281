#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index/index.h"

namespace graphlens {

/// Whether the value is always its initializer. One that is also an input is, if the format lets none be fed.
bool is_weight(const Index& index, ValueId value);

/// Which value a name means in which graph.
class NameResolver {
 public:
  explicit NameResolver(const Index& index);

  /// The first that this very graph defines.
  [[nodiscard]] ValueId find_own(GraphId graph, Name name) const;
  /// In the graph, or else in the nearest one around it.
  [[nodiscard]] ValueId find(GraphId graph, Name name) const;
  /// Whether the value's graph, or one within it, has another value of its name.
  [[nodiscard]] bool is_name_reused(ValueId value) const;
  /// Whether `inner` is `outer`, or lies within it.
  [[nodiscard]] bool encloses(GraphId outer, GraphId inner) const;

 private:
  /// Those of this graph and of all later ones.
  [[nodiscard]] std::span<const ValueId> values_named(Name name, GraphId from) const;

  const Index* index_;
  /// Values by name, then by id; `starts_` has the place of each name.
  std::vector<ValueId> values_;
  std::vector<std::uint32_t> starts_;
  IdVector<GraphId, GraphId> last_within_;
};

}  // namespace graphlens
