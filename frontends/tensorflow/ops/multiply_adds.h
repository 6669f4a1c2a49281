#pragma once

#include "core/analysis/analysis.h"

namespace graphlens::tensorflow {

Dim multiply_adds(const Analysis& analysis, NodeId node);

}  // namespace graphlens::tensorflow
