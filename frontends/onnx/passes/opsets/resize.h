#pragma once

#include "frontends/onnx/passes/opsets/conversion.h"

/// The steps from Upsample to today's Resize, and back.
namespace graphlens::onnx::passes {

void scales_to_attribute(Conversion& node);
void resize_to_upsample(Conversion& node);
void state_resize_coordinates(Conversion& node);
void imply_resize_coordinates(Conversion& node);
void drop_empty_resize_inputs(Conversion& node);
void fill_absent_resize_inputs(Conversion& node);

}  // namespace graphlens::onnx::passes
