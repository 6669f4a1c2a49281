#pragma once

#include <span>
#include <string_view>

namespace graphlens {
class OpContext;
}

/// Shape rules for onnxruntime's own ops. They report a fault only where onnxruntime surely refuses the node.
namespace graphlens::onnx::contrib {

using Rule = void (*)(OpContext&);

struct NamedRule {
  std::string_view op;
  Rule rule;
};

std::span<const NamedRule> attention_rules();
std::span<const NamedRule> layer_rules();
std::span<const NamedRule> product_rules();

/// Null for an op whose outputs' shapes stay unknown.
inline Rule find_rule(std::string_view op) {
  for (const auto rules : {attention_rules(), layer_rules(), product_rules()}) {
    for (const NamedRule& named : rules) {
      if (named.op == op) return named.rule;
    }
  }
  return nullptr;
}

}  // namespace graphlens::onnx::contrib
