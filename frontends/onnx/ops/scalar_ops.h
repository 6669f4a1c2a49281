#pragma once

#include <span>
#include <string_view>

#include "core/ops/contents.h"

namespace graphlens::onnx {

/// What an elementwise op makes of one element of each input.
struct ScalarOp {
  std::string_view name;
  /// On whole numbers and expressions, whatever the dtype; unknown where the result is not one.
  Dim (*on_whole)(std::span<const Dim> operands, const OpContext& op);
  /// On constant floats. Null where it is of no use to shapes, or runtimes may round differently.
  double (*on_reals)(std::span<const double> operands) = nullptr;
};

/// Null if contents are not carried through the op.
const ScalarOp* scalar_op(const OpContext& op);

}  // namespace graphlens::onnx
