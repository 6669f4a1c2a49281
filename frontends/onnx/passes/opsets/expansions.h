#pragma once

#include "frontends/onnx/passes/opsets/conversion.h"

/// Each spells an op out in others, for an opset that lacks it.
namespace graphlens::onnx::passes {

void expand_cast_like(Conversion& node);
void expand_gelu(Conversion& node);
void expand_hard_swish(Conversion& node);
void expand_image_scaler(Conversion& node);
void expand_layer_normalization(Conversion& node);
/// GreaterOrEqual and LessOrEqual.
void expand_or_equal(Conversion& node);
/// Shape with `start` or `end`.
void expand_partial_shape(Conversion& node);

}  // namespace graphlens::onnx::passes
