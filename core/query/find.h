#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// A node matches if it meets every condition that is given.
struct NodeFilter {
  /// Any of them: "Gelu", or "com.microsoft::Gelu".
  std::vector<std::string> ops;
  /// A shell pattern for the node's name or, if it has none, for that of an output.
  std::optional<std::string> name;
  /// Of any output.
  std::optional<DType> dtype;
  /// "axis=-1", "perm=0,2,1", or "axis" for any value.
  std::vector<std::string> attributes;
};

struct FoundNodes {
  std::size_t total = 0;
  std::vector<NodeId> page;
};

/// In the order of node ids; functions' bodies are searched too.
FoundNodes find_nodes(const Analysis& analysis, const NodeFilter& filter, std::size_t offset,
                      std::size_t limit);

}  // namespace graphlens
