#pragma once

#include <span>

#include "core/passes/pass.h"

namespace graphlens {

/// The passes that work on every format.
std::span<const Pass> generic_passes();

Pass eliminate_identity_pass();

}  // namespace graphlens
