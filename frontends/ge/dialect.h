#pragma once

#include "core/ops/dialect.h"

namespace graphlens::ge {

const Dialect& dialect();

}  // namespace graphlens::ge
