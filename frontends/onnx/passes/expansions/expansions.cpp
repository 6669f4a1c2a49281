#include "frontends/onnx/passes/expansions/expansions.h"

namespace graphlens::onnx::passes {

std::span<const Expansion> expansions() {
  static const std::vector<Expansion> all = [] {
    std::vector<Expansion> list{{{"Attention"}, expand_attention},
                                {{"RotaryEmbedding"}, expand_rotary_embedding},
                                {{"Einsum"}, expand_einsum},
                                {{"AveragePool", "MaxPool"}, expand_pooling}};
    list.append_range(elementwise_expansions());
    list.append_range(normalization_expansions());
    list.append_range(tensor_expansions());
    list.push_back(function_body_expansion());
    return list;
  }();
  return all;
}

}  // namespace graphlens::onnx::passes
