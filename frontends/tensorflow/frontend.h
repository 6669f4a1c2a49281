#pragma once

#include "core/io/frontend.h"

namespace graphlens::tensorflow {

/// GraphDefs, MetaGraphs and SavedModels, binary and as text.
const Frontend& frontend();

}  // namespace graphlens::tensorflow
