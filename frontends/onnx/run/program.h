#pragma once

#include <memory>

#include "core/analysis/analysis.h"

namespace graphlens {
class Program;
class Runtime;
}  // namespace graphlens

namespace graphlens::onnx {

/// The model, ready to run in onnxruntime.
std::unique_ptr<Program> make_program(const Analysis& analysis, Runtime& runtime);

}  // namespace graphlens::onnx
