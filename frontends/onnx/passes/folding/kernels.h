#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// One op on constants. Inference has found its results' types, so a kernel only fills in their elements.
struct Evaluation {
  Op op;
  /// Null for an absent input.
  std::vector<std::shared_ptr<const Array>> inputs;
  std::vector<Array> results;

  [[nodiscard]] bool has(std::size_t slot) const { return slot < inputs.size() && inputs[slot]; }
  [[nodiscard]] const Array& input(std::size_t slot) const {
    if (!has(slot)) throw NearMiss("it has no input {}", slot);
    return *inputs[slot];
  }
  /// The input, broadcast to the result's shape.
  [[nodiscard]] Array spread(std::size_t slot) const {
    return input(slot).broadcast_to(results.front().dims());
  }
  Array& result() { return results.front(); }
};

/// Throws `NearMiss` where the result is undefined.
using Kernel = void (*)(Evaluation&);

// Each is null for other ops.
/// For ops that compute elements.
Kernel arithmetic_kernel(std::string_view op);
/// For ops that only move them.
Kernel indexing_kernel(std::string_view op);

}  // namespace graphlens::onnx::passes
