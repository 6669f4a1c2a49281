#pragma once

#include "core/ops/dialect.h"

namespace graphlens::tensorflow {

const Dialect& dialect();

}  // namespace graphlens::tensorflow
