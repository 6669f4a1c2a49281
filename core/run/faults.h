#pragma once

#include <vector>

#include "core/run/program.h"

// Each runs the model again on the inputs of a run that it passed.
namespace graphlens {

/// For each output that holds a NaN or an infinity, the node where that began. A mask is no fault.
std::vector<Diagnostic> find_non_finite_values(Program& program, const Run& run);

/// The nodes whose results do not fit float16, where that changes an output or would: those that compute in
/// float16, and those that do not yet.
std::vector<Diagnostic> find_float16_overflows(Program& program, const Run& run);

/// The largest `Deviation::error` among the outputs of two runs of one model, and among their parts.
double change_in_outputs(Runtime& runtime, const Run& before, const Run& after);

}  // namespace graphlens
