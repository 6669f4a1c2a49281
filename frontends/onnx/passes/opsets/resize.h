#pragma once

#include "frontends/onnx/passes/opsets/conversion.h"

/// The steps from Upsample to today's Resize, and back.
namespace graphlens::onnx::passes {

void scales_to_attribute(const Op& node);
void resize_to_upsample(const Op& node);
void state_resize_coordinates(const Op& node);
void imply_resize_coordinates(const Op& node);
void drop_empty_resize_inputs(const Op& node);
void fill_absent_resize_inputs(const Op& node);

}  // namespace graphlens::onnx::passes
