#pragma once

#include <span>

#include "core/passes/pass.h"

namespace graphlens {

/// The passes that work on every format.
std::span<const Pass> generic_passes();

Pass sort_pass();
Pass eliminate_dead_pass();
Pass eliminate_identity_pass();
Pass eliminate_common_pass();
Pass set_input_shapes_pass();
/// For a format whose rules compute values, which lists it among its own passes.
Pass fold_constants_pass();

}  // namespace graphlens
