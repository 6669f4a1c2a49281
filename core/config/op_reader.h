#pragma once

#include "core/config/entry.h"
#include "core/ops/schema.h"

namespace graphlens {

/// From one `[[op]]` table, but for its name, domain and format. Throws `ConfigError`.
OpSchema read_op_schema(const Entry& table);

}  // namespace graphlens
