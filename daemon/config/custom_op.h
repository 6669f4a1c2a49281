#pragma once

#include "core/ops/schema.h"
#include "daemon/config/entry.h"

namespace graphlens {

/// From one `[[op]]` table. Throws `ConfigError`.
OpSchema read_custom_op(const Entry& table);

}  // namespace graphlens
