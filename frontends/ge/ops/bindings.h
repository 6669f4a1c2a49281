#pragma once

#include "core/ops/schema.h"

namespace graphlens::ge {

/// Gives an op of the catalogue the shapes of its kind, if it is bound to one.
void bind_to_kind(OpSchema& schema);

}  // namespace graphlens::ge
