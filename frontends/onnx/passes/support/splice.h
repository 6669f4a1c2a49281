#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>

#include "core/passes/rewriter.h"

namespace graphlens::onnx::passes {

/// How a graph is fitted in where a node stood.
struct Splice {
  /// By the id of a name in the graph: what it becomes. It starts with the graph's inputs.
  std::unordered_map<std::uint32_t, Name> names;
  /// Names each other value that the graph defines, at any depth, and each of its nodes that has a name.
  std::function<Name(Name)> new_name;
  /// Has the last word on each node. May be empty.
  std::function<void(NodeDraft&)> adjust;
};

/// Replaces the node by the graph's nodes; the graph's outputs become the node's.
void splice(Rewriter& rewriter, NodeId node, const Graph& graph, Splice how);

// See `Backend`.
void take_decided_branches(Rewriter& rewriter);
void drop_failing_branches(Rewriter& rewriter);

}  // namespace graphlens::onnx::passes
