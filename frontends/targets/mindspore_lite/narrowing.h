#pragma once

#include <cstdint>

#include "core/passes/rewriter.h"

namespace graphlens::onnx::lite {

enum class Narrowed : std::uint8_t {
  /// Constants and inputs of float64.
  doubles,
  /// Those, constants and inputs of int64, and what ops such as Shape give as int64.
  inputs,
  /// What Cast and ConstantOfShape give as int64.
  casts,
};

/// Narrows these values to 32 bits, with all that is computed from them, and keeps the model well typed.
/// Narrowed initializers are left as Constant nodes.
void narrow(Rewriter& rewriter, Narrowed sources);

bool can_replace_initializer(const Rewriter& rewriter, ValueId value);
/// Makes a Constant node the producer of an initializer's name; it is then no input either.
void replace_initializer(Rewriter& rewriter, ValueId value, const Tensor& tensor);

}  // namespace graphlens::onnx::lite
