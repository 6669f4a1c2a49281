#pragma once

#include "core/ops/context.h"
#include "core/policy/declared_shapes.h"

namespace graphlens::ge {

/// The `OpSchema::infer` of every GE op: it holds a node to its ports and its dtype symbols, and gives the
/// outputs what their descriptors leave open.
struct OpRule {
  DeclaredShapes shapes;
  /// Whether the outputs have the shape that the inputs broadcast to.
  bool broadcasts = false;
  /// Whether an output may be wider than its symbol, as a sum of products is.
  bool accumulates = false;

  void operator()(OpContext& op) const;
};

}  // namespace graphlens::ge
