#pragma once

#include <vector>

#include "clients/cli/command.h"

namespace graphlens::cli {

/// `options`, and then those of a command that runs a model.
std::vector<Option> with_run_options(std::vector<Option> options);
/// The same, and the tolerances.
std::vector<Option> with_compare_options(std::vector<Option> options);

}  // namespace graphlens::cli
