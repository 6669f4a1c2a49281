#pragma once

#include <vector>

#include "core/run/value_pairs.h"

namespace graphlens {

/// A node of the new model that adds an error of its own.
struct Culprit {
  NodeId node;
  /// The old model's node in its place, if there is one.
  NodeId old_node;
  /// Where the error was measured: the node's result, or the first after it that the old model has too.
  ValueId value;
  /// Of that value, when all that it is computed from is as in the old model.
  Deviation deviation;
  std::vector<std::int64_t> dims;
  /// What that error alone does to the old model's outputs, as a `Deviation::error`.
  double harm = 0;
  /// Whether the error comes about as the value is quantized for this node, which reads it.
  bool is_reader = false;
  /// Whether `harm` is an even share of what was measured for several together.
  bool is_estimate = false;
};

struct BlameOptions {
  /// For counting the elements of a culprit's value that differ.
  Tolerance tolerance;
  /// Errors up to this come of rounding alone.
  double noise = 0;
};

/// The nodes to blame for what differs between two runs on the same inputs, the most harmful first.
///
/// After one bad node all later values differ. So both models are run in step, and the new one goes on from
/// the old one's value wherever the two are paired: what differs there was added since the pairs before. Then
/// each of the largest errors is put into the old model alone, to see how much of it reaches the outputs.
std::vector<Culprit> find_culprits(Program& before, const Run& old_run, Program& after, const Run& new_run,
                                   const ValuePairs& pairs, const BlameOptions& options);

}  // namespace graphlens
