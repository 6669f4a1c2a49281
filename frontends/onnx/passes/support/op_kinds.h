#pragma once

#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// Whether each element of the result depends only on the inputs' elements at its place, after broadcasting.
bool is_elementwise(const Op& op);
/// ReduceSum and the like.
bool is_reduction(std::string_view op);

/// A Transpose's `perm`, spelled out. Empty if it is left out and the rank is unknown.
Integers perm_of(const Op& transpose);
/// The one permutation that does what `first` and then `second` do.
Integers compose(std::span<const std::int64_t> first, std::span<const std::int64_t> second);

}  // namespace graphlens::onnx::passes
