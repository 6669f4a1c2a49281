#pragma once

#include "core/passes/backend.h"

namespace graphlens::tensorflow {

const Backend& backend();

}  // namespace graphlens::tensorflow
