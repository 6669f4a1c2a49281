#pragma once

#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

/// Streams every float tensor of the model, and adds a `non-finite-weight` for each that holds NaN, infinity
/// or what overflows float16. Throws `Cancelled` and `FileChanged`.
void check_weights(const Analysis& analysis, std::vector<Diagnostic>& diagnostics, const Task& task);

}  // namespace graphlens
