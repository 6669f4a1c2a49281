#pragma once

#include <vector>

#include "core/run/trials.h"

namespace graphlens {

struct OutputReport {
  Name name;
  Type type;
  /// Nothing for strings.
  std::optional<Statistics> statistics;
  std::vector<double> first_elements;
};

/// What running a model has shown.
struct Inspection {
  // Of the first run.
  std::vector<InputReport> inputs;
  std::vector<OutputReport> outputs;
  /// How many sets of inputs were run to the end.
  std::size_t runs = 0;
  std::vector<Diagnostic> diagnostics;
  std::vector<NotRun> not_run;
};

/// Throws `OptionError`, and what the runtime does.
Inspection inspect_run(Program& program, const InputOptions& options);

}  // namespace graphlens
