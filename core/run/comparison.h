#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run/blame.h"
#include "core/run/remedy.h"
#include "core/run/trials.h"

namespace graphlens {

struct CompareOptions {
  /// They name the old model's inputs.
  InputOptions inputs;
  /// With either, an element may be off by `absolute + relative * |old|`, whatever the dtypes.
  std::optional<double> relative;
  std::optional<double> absolute;
  Task task;
};

/// An output of both models, in the run in which it differs most.
struct OutputComparison {
  Name name;
  Name old_name;
  Type type;
  Type old_type;
  Deviation deviation;
  bool agrees = false;
  /// False if nothing differs only because it had no finite element in any run. It does not agree then.
  bool is_compared = true;
};

/// What one of two models has shown.
struct ComparedModel {
  std::vector<Diagnostic> diagnostics;
  std::vector<NotRun> not_run;
};

struct RunComparison {
  /// Whether both ran, each output is within its tolerance, and nothing that may differ was left unrun.
  bool agree = false;
  /// One sentence.
  std::string verdict;
  /// The least precise kind of number that the tolerance allows for, and the `Deviation::error` that it
  /// allows. Empty if the tolerance was given.
  std::string_view precision;
  double allowed_error = 0;
  std::size_t runs = 0;
  /// Of the run in which the models differ most, or else of the first.
  std::vector<InputReport> inputs;
  std::vector<OutputComparison> outputs;
  std::vector<Culprit> culprits;
  std::optional<Remedy> remedy;
  ComparedModel before;
  ComparedModel after;
};

/// Runs both on the same inputs. They must share a runtime. Throws `OptionError` if their inputs cannot be
/// paired, and what the runtime does.
RunComparison compare_runs(Program& before, Program& after, const CompareOptions& options);

/// "differs in 1 of 2 elements: at [0, 0] it is -3.0, and was -2.0"
std::string describe(const Deviation& deviation, std::span<const std::int64_t> dims);

}  // namespace graphlens
