#pragma once

#include "core/analysis/analysis.h"

namespace graphlens::ge {

/// By the framework's shapes: the padding of a device's layout is not counted.
Dim multiply_adds(const Analysis& analysis, NodeId node);

}  // namespace graphlens::ge
