#pragma once

#include "frontends/onnx/passes/opsets/conversion.h"

/// Each spells an op out in others, for an opset that lacks it.
namespace graphlens::onnx::passes {

void expand_cast_like(const Op& node);
void expand_gelu(const Op& node);
void expand_hard_swish(const Op& node);
void expand_image_scaler(const Op& node);
void expand_layer_normalization(const Op& node);
/// GreaterOrEqual and LessOrEqual.
void expand_or_equal(const Op& node);
/// Shape with `start` or `end`.
void expand_partial_shape(const Op& node);

}  // namespace graphlens::onnx::passes
