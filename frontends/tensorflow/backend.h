#pragma once

#include <memory>

#include "core/passes/backend.h"

namespace graphlens::tensorflow {

/// `passes` must outlive it.
std::unique_ptr<const Backend> make_backend(std::span<const Pass> passes);

}  // namespace graphlens::tensorflow
