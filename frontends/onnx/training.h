#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

/// A model's `training_info`. Its graphs are only copied, but they read and update values of the main graph.
namespace graphlens::onnx {

/// Every name of a value in it. There is at least one, maybe empty, if the model has `training_info`.
std::vector<std::string_view> names_in_training(const Model& model);

void drop_training(Model& model);

/// Takes back the warnings that call unused, or constant, what training needs.
void spare_what_training_needs(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens::onnx
