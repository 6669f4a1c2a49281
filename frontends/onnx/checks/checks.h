#pragma once

#include <vector>

#include "core/analysis/analysis.h"

/// The checks that only ONNX has. Each is one file, and one name in dialect.cpp.
namespace graphlens::onnx {

void check_ir_version(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_opset_imports(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_declared_types(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_functions(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_annotations(const Analysis& analysis, std::vector<Diagnostic>& found);

/// Makes a warning of a shape fault that only a kernel would meet, in a branch that is never taken.
void excuse_dead_branches(const Analysis& analysis, std::vector<Diagnostic>& found);
/// Replaces the errors that float32 Casts and constants cause in a float16 model by one that names those.
void merge_float32_leftovers(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens::onnx
