#pragma once

#include "core/cost/rules.h"

namespace graphlens::onnx {

const CostRules& cost_rules();

}  // namespace graphlens::onnx
