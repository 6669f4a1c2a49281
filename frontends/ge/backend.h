#pragma once

#include <memory>
#include <span>

#include "core/passes/backend.h"

namespace graphlens::ge {

/// `passes` must outlive it.
std::unique_ptr<const Backend> make_backend(std::span<const Pass> passes);

}  // namespace graphlens::ge
