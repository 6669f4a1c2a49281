#include "core/cost/rules.h"

#include <algorithm>

namespace graphlens {

ControlKind CostRules::control_kind(const Node& node) const {
  const std::string_view op = node.op.text();
  if (op.ends_with("If") || op.ends_with("Case")) return ControlKind::branches;
  return op.ends_with("While") || op == "For" ? ControlKind::loop : ControlKind::unknown;
}

Dim CostRules::runs(const Analysis& /*analysis*/, NodeId /*node*/, GraphId /*graph*/) const { return {}; }

std::optional<std::uint64_t> CostRules::packed_parameters(const Index& /*index*/, Use /*use*/,
                                                          std::uint64_t /*elements*/) const {
  return std::nullopt;
}

Precision CostRules::precision(const Analysis& analysis, NodeId node) const {
  const auto is_narrow = [&](ValueId value) {
    const DType dtype = storage_of(analysis.type(value).dtype);
    return is_integer(dtype) && bits_of(dtype) <= 16;
  };
  const auto inputs = analysis.index().inputs(node);
  if (!inputs.empty() && is_narrow(inputs.front())) return Precision::quantized;
  return inputs.size() > 1 && is_narrow(inputs[1]) ? Precision::quantized_weights : Precision::unquantized;
}

const CostRules& common_cost_rules() {
  static const CostRules rules;
  return rules;
}

}  // namespace graphlens
