#pragma once

#include "core/config/entry.h"
#include "core/ops/schema.h"

namespace graphlens::ge {

/// An `[[op]]` of the catalogue or of a user's configuration, but for its name. Throws `ConfigError`.
OpSchema read_nameless_op(const Entry& table);

}  // namespace graphlens::ge
