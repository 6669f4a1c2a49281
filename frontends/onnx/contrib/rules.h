#pragma once

#include <span>
#include <string_view>

#include "frontends/onnx/ops/rules.h"

/// Shape rules for onnxruntime's own ops. They report a fault only where onnxruntime surely refuses the node.
namespace graphlens::onnx::contrib {

std::span<const Binding> attention_rules();
std::span<const Binding> layer_rules();
std::span<const Binding> product_rules();

/// Null for an op whose outputs' shapes stay unknown.
inline ops::Rule find_rule(std::string_view op) {
  return ops::find_rule({attention_rules(), layer_rules(), product_rules()}, op);
}

/// That each of `slots` is a vector as long as the last axis of `other`.
void require_vectors(const OpContext& op, std::initializer_list<std::size_t> slots, std::size_t other);
/// That an axis has one of these sizes. `what` names them: "the batch size, or 1".
void require_size_among(const OpContext& op, InputAxis at, std::initializer_list<Dim> sizes,
                        std::string_view what);
/// That the node has both inputs or neither.
void require_together(const OpContext& op, std::size_t slot, std::size_t other);
/// That a scale or a zero point is one number, or has one for each column.
void require_per_column(const OpContext& op, std::size_t slot, const Dim& columns);
/// The attribute `block_size`, which must be a power of 2 from 16 up.
std::int64_t quantization_block_size(const OpContext& op, std::int64_t fallback);
/// The attribute `bits`: 2, 4 or 8.
std::int64_t quantization_bits(const OpContext& op);

}  // namespace graphlens::onnx::contrib
