#include "core/run/ranges.h"

#include "core/run/trials.h"

namespace graphlens {

ValueRanges measure_ranges(Program& program, const InputOptions& options) {
  const InputMaker maker(program, options);
  const Trials trials = run_trials(program, maker);
  ValueRanges ranges{IdVector<ValueId, std::optional<double>>(program.index().values().size())};
  if (trials.passed.empty())
    ranges.failure = diagnose_failure(program, *trials.failed.front().runs.front().failure).message;

  const auto note = [&](ValueId value, const ValuePtr& held) {
    if (!held || !is_float(held->dtype)) return;
    std::optional<double>& magnitude = ranges.magnitudes[value];
    magnitude = std::max(magnitude.value_or(0), program.runtime().statistics(*held).magnitude());
  };
  for (const Trial& trial : trials.passed) {
    Recipe recipe = trial.recipe;
    for (const bool is_like_text : {false, true}) {
      recipe.is_like_text = is_like_text;
      program.run(maker.make(recipe), [&](const Step& step) {
        for (std::size_t slot = 0; slot < step.outputs.size(); ++slot)
          note(program.index().outputs(step.node)[slot], step.outputs[slot]);
        // A subgraph's inputs are no node's outputs.
        const std::span<const ValueId> read = program.index().inputs(step.node);
        for (std::size_t slot = 0; slot < read.size(); ++slot) {
          if (read[slot] && program.constant(read[slot]) == nullptr) note(read[slot], step.inputs[slot]);
        }
      });
    }
  }
  return ranges;
}

}  // namespace graphlens
