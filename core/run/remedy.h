#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/run/blame.h"
#include "core/run/trials.h"

namespace graphlens {

/// What to leave in float, so that quantizing the old model as the new one was gives its outputs.
struct Remedy {
  /// Of the old model, the most harmful first.
  std::vector<NodeId> nodes;
  /// The same in the new model, which may lack some.
  std::vector<Culprit> culprits;
  /// How many values and weights the new model rounds, and how many of those would stay rounded.
  std::size_t quantized = 0;
  std::size_t still_quantized = 0;
  /// Of the output that would then differ most, in any trial.
  Deviation deviation;
};

struct RemedyOptions {
  /// The one among `trials` in which the models differ most, and its `Deviation::judged_error`.
  const Trial& worst;
  std::span<const Trial> trials;
  double error = 0;
  // When outputs agree.
  Tolerance tolerance;
  double allowed_error = 0;
};

/// Nothing unless the new model is the old one with pairs of quantizing and dequantizing nodes.
///
/// Its few worst nodes are seldom enough, as hundreds of small errors add up. So the old model is run with
/// only some of the new one's roundings: first with a group at a time, to rank them, and then with all but
/// the worst, to find how many must go.
std::optional<Remedy> find_remedy(Program& before, Program& after, const ValuePairs& pairs,
                                  const RemedyOptions& options);

/// Adds those that the list lacks, in the order of their harm.
void add_culprits_of(const Remedy& remedy, std::vector<Culprit>& culprits);

}  // namespace graphlens
