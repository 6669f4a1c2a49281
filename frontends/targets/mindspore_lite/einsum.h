#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace graphlens::onnx::lite {

/// What the converter makes of an equation.
struct EinsumPlan {
  /// In the order in which they are tried.
  enum class Form : std::uint8_t { none, scale, outer, matmul, chain, scores, context, projection };

  Form form = Form::none;
  /// Whether the rewrite computes the equation. The converter's tests let through more than that.
  bool is_sound = false;
  std::size_t scale_axis = 0;
  bool swaps_a = false;
  bool swaps_b = false;
  bool swaps_result = false;
};

EinsumPlan plan_einsum(std::string_view equation);

}  // namespace graphlens::onnx::lite
