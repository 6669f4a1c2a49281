#pragma once

#include "core/config/entry.h"
#include "core/ops/schema.h"

namespace graphlens {

/// From one `[[op]]` table. Throws `ConfigError`.
OpSchema read_custom_op(const Entry& table);

}  // namespace graphlens
