#pragma once

#include <optional>
#include <vector>

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// What a Slice does to one axis, as it is written.
struct AxisSlice {
  std::int64_t axis;
  std::int64_t start;
  std::int64_t end;
  std::int64_t step;
};

/// Nothing if a bound, axis or step is computed.
std::optional<std::vector<AxisSlice>> slices_of(const Op& slice);
/// Gives the draft of a Slice these bounds, as attributes or inputs, by its opset.
void set_slices(const Op& slice, NodeDraft& draft, std::span<const AxisSlice> slices);

}  // namespace graphlens::onnx::passes
