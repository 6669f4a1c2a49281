#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/diff/side.h"

namespace graphlens::diff {

/// A one-to-one map between ids of the old model and of the new.
template <class IdType>
class Pairing {
 public:
  Pairing(std::size_t old_count, std::size_t new_count) : after_(old_count), before_(new_count) {}

  /// No id if the argument is none, or is unpaired.
  [[nodiscard]] IdType after(IdType old_id) const { return old_id ? after_[old_id] : IdType(); }
  [[nodiscard]] IdType before(IdType new_id) const { return new_id ? before_[new_id] : IdType(); }
  [[nodiscard]] bool are_free(IdType old_id, IdType new_id) const {
    return old_id && new_id && !after_[old_id] && !before_[new_id];
  }

  void pair(IdType old_id, IdType new_id) {
    after_[old_id] = new_id;
    before_[new_id] = old_id;
  }
  void release(IdType old_id) {
    if (after_[old_id]) before_[after_[old_id]] = {};
    after_[old_id] = {};
  }

 private:
  IdVector<IdType, IdType> after_;
  IdVector<IdType, IdType> before_;
};

/// For each entry of a new list, its position in the old one.
using Positions = std::vector<std::optional<std::uint32_t>>;

struct Matching {
  explicit Matching(const Sides& sides);

  Pairing<GraphId> graphs;
  Pairing<NodeId> nodes;
  Pairing<ValueId> values;
  /// For each paired graph of the new model.
  IdVector<GraphId, Positions> outputs;
  /// How many nodes were paired by name, before any matching by structure.
  std::size_t paired_by_name = 0;
};

/// How much equal names count when nodes are paired.
enum class NameUse : std::uint8_t {
  preferred,
  ignored,
  /// Nodes of equal op and names are paired, whatever they read.
  trusted,
  /// Nodes are paired by name alone.
  only,
};

/// Pairs graphs, nodes, and the values that follow from those: graphs' inputs and nodes' outputs.
Matching match_nodes(const Sides& sides, NameUse names, const Task& task);

/// Pairs the values that are left, such as weights, by who reads them.
void match_values(const Sides& sides, Matching& matching);

/// Pairs two graphs, with their inputs and outputs.
void match_ports(const Sides& sides, GraphId old_graph, GraphId new_graph, Matching& matching);

/// Calls `visit(old value, new value)` for each pair of outputs of a paired graph of the new model.
template <class Visit>
void for_each_output_pair(const Sides& sides, const Matching& matching, GraphId new_graph, Visit visit) {
  const Positions& positions = matching.outputs[new_graph];
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (const auto old_position = positions[i]) {
      visit(sides.before.index()[matching.graphs.before(new_graph)].outputs[*old_position],
            sides.after.index()[new_graph].outputs[i]);
    }
  }
}

}  // namespace graphlens::diff
