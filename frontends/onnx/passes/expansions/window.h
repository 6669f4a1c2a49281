#pragma once

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// The window of a convolution or a pooling, with what the node leaves out filled in.
struct WindowForm {
  /// Throws `NearMiss` if the kernel's size is not known.
  explicit WindowForm(const Op& node);

  /// How far the kernel reaches along a spatial axis.
  [[nodiscard]] std::int64_t reach(std::size_t axis) const {
    return ((kernel[axis] - 1) * dilations[axis]) + 1;
  }
  /// As a Pad of the whole input has them.
  [[nodiscard]] Integers pads_of_all_axes() const;

  Integers kernel;
  Integers strides;
  Integers dilations;
  /// As stated, whatever `auto_pad` says.
  Integers pads;
};

}  // namespace graphlens::onnx::passes
