#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// The node's subgraphs, then the bodies of the functions that it names.
std::vector<GraphId> bodies_of(const Analysis& analysis, NodeId node);

/// Which nodes name each function.
class CallSites {
 public:
  explicit CallSites(const Analysis& analysis);

  /// Whether it is the body of a function that several nodes name. Its cost is then charged to those, and not
  /// to its own nodes.
  [[nodiscard]] bool is_shared(GraphId graph) const { return counts_[graph] > 1; }
  [[nodiscard]] bool has_shared() const { return has_shared_; }
  /// The graph's owner, or the first node that names it; none if there is none.
  [[nodiscard]] NodeId entry_of(GraphId graph) const { return entries_[graph]; }
  /// The node itself or, if it lies in a shared function, the first call of that.
  [[nodiscard]] NodeId charged_for(NodeId node) const;

 private:
  const Index* index_;
  IdVector<GraphId, std::uint32_t> counts_;
  IdVector<GraphId, NodeId> entries_;
  bool has_shared_ = false;
};

/// What a value is computed from. Each kind may also read those before it.
enum class ValueSource : std::uint8_t { weights, shapes, data };

IdVector<ValueId, ValueSource> find_value_sources(const Analysis& analysis);

}  // namespace graphlens
