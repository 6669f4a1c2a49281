#pragma once

#include "core/passes/backend.h"

namespace graphlens::ge {

const Backend& backend();

}  // namespace graphlens::ge
