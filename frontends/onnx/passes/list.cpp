#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx {

std::span<const Pass> pass_list() {
  static const std::vector<Pass> passes;
  return passes;
}

}  // namespace graphlens::onnx
