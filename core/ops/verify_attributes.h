#pragma once

#include <string_view>
#include <vector>

#include "core/ops/verify.h"

namespace graphlens {

/// Reports the attributes that break the node's schema. Returns the names of those that are missing or wrong.
std::vector<std::string_view> verify_attributes(OpContext& op, const Dialect& dialect,
                                                const Conventions& conventions);

}  // namespace graphlens
