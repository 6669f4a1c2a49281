#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/passes/op.h"

/// Ops spelled out in other ops. Each expansion replaces its node, leaves it alone where it does not apply,
/// or throws `NearMiss`. It reads the node at the opset that the node has, and writes at `Op::opset`.
namespace graphlens::onnx::passes {

struct Expansion {
  /// As `Equivalent::ops`.
  std::vector<std::string_view> ops;
  void (*expand)(const Op& node);
};

/// An op may have several; the plainest comes first.
std::span<const Expansion> expansions();

std::vector<Expansion> elementwise_expansions();
std::vector<Expansion> normalization_expansions();
std::vector<Expansion> tensor_expansions();
Expansion function_body_expansion();

void expand_attention(const Op& node);
void expand_einsum(const Op& node);
void expand_image_scaler(const Op& node);
/// Shape with `start` or `end`.
void expand_partial_shape(const Op& node);
void expand_pooling(const Op& node);
void expand_rotary_embedding(const Op& node);

}  // namespace graphlens::onnx::passes
