#include "frontends/ge/op_kinds.h"

#include <algorithm>
#include <array>

#include "frontends/ge/ports.h"

namespace graphlens::ge {

NodeRole role_of_op(std::string_view op) {
  if (op == "Data" || op == "RefData" || op == "AippData") return NodeRole::input;
  if (op == "NetOutput") return NodeRole::output;
  if (op == "Variable" || op == "VariableV2" || op == "VarHandleOp") return NodeRole::variable;
  return op == "NextIteration" || op == "RefNextIteration" ? NodeRole::back_edge : NodeRole::plain;
}

bool is_routing_op(std::string_view op) {
  static constexpr auto ops =
      std::to_array<std::string_view>({"Switch", "RefSwitch", "Merge", "RefMerge", "StreamMerge", "Enter",
                                       "RefEnter", "Exit", "RefExit", "LoopCond"});
  return std::ranges::contains(ops, op);
}

bool is_fused(const Node& node) {
  return std::ranges::any_of(node.attributes, [](const Attribute& attribute) {
    return attribute.name == "fusion_scope" || attribute.name == "pass_name" ||
           (attribute.name == "_datadump_original_op_names" && !attribute.strings().empty());
  });
}

bool is_compiled(const Node& node) {
  static constexpr auto marks =
      std::to_array<std::string_view>({"tvm_magic", "tvm_blockdim", "imply_type", "_fe_imply_type",
                                       "_coretype", "_ge_attr_op_kernel_lib_name", "_lxfusion_engine_name"});
  const auto is_mark = [](const Attribute& attribute) {
    // The compiler's last step turns names into numbers, which start with a zero byte.
    return std::ranges::contains(marks, attribute.name.text()) || attribute.name.text().starts_with('\0');
  };
  const auto has_memory = [](const Declaration& port) { return description_of(port).offset.has_value(); };
  return std::ranges::any_of(node.attributes, is_mark) ||
         std::ranges::any_of(node.details->output_ports, has_memory) || is_fused(node);
}

}  // namespace graphlens::ge
