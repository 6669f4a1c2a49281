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

}  // namespace graphlens::onnx::contrib
