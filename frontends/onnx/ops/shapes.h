#pragma once

#include "core/ops/shapes.h"

/// What only ONNX's shape rules share.
namespace graphlens::onnx {

/// For a list that runtimes read whatever its rank, if it is constant: another rank than 1 is then a warning.
void expect_vector(OpContext& op, std::size_t slot);

/// NumPy's matmul of two inputs.
Shape matmul_shape(const OpContext& op, std::size_t a, std::size_t b);
/// Gemm's product, by `transA` and `transB`, with the addend in input `c` if there is one.
Dims gemm_shape(const OpContext& op, std::size_t a, std::size_t b, std::size_t c);

/// A channels-first convolution by the standard attributes, with its bias in input `bias` if there is one.
Shape conv_shape(const OpContext& op, std::size_t x, std::size_t w, std::optional<std::size_t> bias);
Shape conv_transpose_shape(const OpContext& op);
/// A channels-first pooling by the standard attributes.
Shape pool_shape(const OpContext& op, std::size_t x);

}  // namespace graphlens::onnx
