#pragma once

#include <optional>

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// A constant target by which a Reshape without `allowzero` turns `from` into the shape of the op's result,
/// at every size at which the op runs. Nothing if numbers, 0 and -1 cannot say it.
std::optional<Integers> constant_target(const Op& op, const Shape& from);

}  // namespace graphlens::onnx::passes
