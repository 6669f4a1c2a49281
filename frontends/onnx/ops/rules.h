#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/ops/kinds.h"

/// Binds ONNX's ops to the kinds of core/ops, and gives rules to those that only ONNX has. Unlike libonnx's,
/// they do arithmetic on symbols, name the inputs at fault, and know what runtimes refuse.
namespace graphlens::onnx {

using ops::Binding;

// One table for each file. The ops are those of the default domain.
std::span<const Binding> attention_rules();
std::span<const Binding> container_rules();
std::span<const Binding> control_flow_rules();
std::span<const Binding> elementwise_rules();
std::span<const Binding> image_rules();
std::span<const Binding> normalization_rules();
std::span<const Binding> quantization_rules();
std::span<const Binding> recent_rules();
std::span<const Binding> recurrent_rules();
std::span<const Binding> reduction_rules();
std::span<const Binding> tensor_rules();
std::span<const Binding> window_rules();

/// Gives a schema our rule, if we have one, and what else we know of the op.
void add_own_knowledge(OpSchema& schema);

/// For a list that runtimes read whatever its rank, if it is constant: another rank than 1 is then a warning.
void expect_vector(OpContext& op, std::size_t slot);

// Each reads the standard attributes.
Shape gemm_shape(const OpContext& op, std::size_t a, std::size_t b, std::size_t c);
/// Channels first, with its bias in input `bias` if there is one.
Shape conv_shape(OpContext& op, std::size_t x, std::size_t w, std::optional<std::size_t> bias);
Shape pool_shape(OpContext& op);

}  // namespace graphlens::onnx
