#pragma once

#include "core/ops/context.h"
#include "frontends/tensorflow/ops/catalogue.h"

namespace graphlens::tensorflow {

using ShapeRule = void (*)(OpContext&);

/// Holds a node to its op's definition, sets its outputs' dtypes and, if it is well formed, runs the rule.
/// That may be null.
void verify_and_infer(OpContext& op, const OpDef& def, ShapeRule rule);

/// The dtype that the node's attributes give to one tensor of a port; unknown if they do not.
DType dtype_at(PortPlace place, std::span<const Attribute> attributes);

}  // namespace graphlens::tensorflow
