#pragma once

#include <span>

#include "core/passes/pass.h"

namespace graphlens::onnx {

/// The passes that only ONNX has, in the order in which they are listed.
std::span<const Pass> pass_list();

}  // namespace graphlens::onnx
