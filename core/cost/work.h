#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cost/amount.h"
#include "core/cost/dataflow.h"
#include "core/cost/rules.h"

namespace graphlens {

/// What a node does in one run of the model, however often it runs in that.
struct NodeWork {
  NodeId node;
  Precision precision = Precision::unquantized;
  Amount multiply_adds;
};

/// A node that a count leaves out.
struct Uncounted {
  enum class Reason : std::uint8_t { unknown_shape, unknown_op, control_flow };

  NodeId node;
  Reason reason = Reason::unknown_shape;
};

/// A branch or a loop's body that does multiply-adds.
struct BodyWork {
  NodeId owner;
  ControlKind kind = ControlKind::unknown;
  /// Its path.
  std::string graph;
  /// Of one run of it.
  Amount multiply_adds;
  /// How often it is counted for one run of its owner. Unknown if it is left out.
  Dim runs;
  /// Whether data decides which branch runs, so that the most costly was counted.
  bool is_worst_case = false;
};

/// The multiply-adds of one run of a model.
struct Work {
  /// The sum of `nodes`; a lower bound unless `uncounted` is empty.
  Amount total;
  /// Those that do any. The call of a shared function may be there once for each precision.
  std::vector<NodeWork> nodes;
  std::vector<Uncounted> uncounted;
  std::vector<BodyWork> bodies;
};

/// Adds a symbol for each loop that data ends. Throws `Cancelled`.
Work count_work(const Analysis& analysis, const CostRules& rules, const CallSites& calls,
                CostSymbols& symbols, const Task& task);

}  // namespace graphlens
