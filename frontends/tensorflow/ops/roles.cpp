#include "frontends/tensorflow/ops/roles.h"

#include <algorithm>

namespace graphlens::tensorflow {
namespace {

bool takes_reference(const OpDef& def) { return std::ranges::any_of(def.inputs, &Port::is_reference); }

bool names_function(const OpDef& def) {
  return std::ranges::contains(def.attributes, AttributeKind::function,
                               [](const AttributeSchema& attribute) { return attribute.type.kind; });
}

}  // namespace

Flow flow_of(std::string_view op) {
  if (op.starts_with("Ref")) op.remove_prefix(3);
  if (op == "Switch") return Flow::switch_;
  if (op == "Merge" || op == "_XlaMerge" || op == "StreamMerge") return Flow::merge;
  if (op == "Enter") return Flow::enter;
  if (op == "Exit") return Flow::exit;
  if (op == "NextIteration") return Flow::next_iteration;
  if (op == "LoopCond") return Flow::loop_condition;
  return op == "ControlTrigger" ? Flow::trigger : Flow::none;
}

NodeRole role_of(std::string_view op) {
  if (op == "Placeholder" || op == "PlaceholderV2" || op == "PlaceholderWithDefault" || op == "_Arg")
    return NodeRole::input;
  if (op == "_Retval") return NodeRole::output;
  if (op == "Variable" || op == "VariableV2" || op == "VarHandleOp") return NodeRole::variable;
  return flow_of(op) == Flow::next_iteration ? NodeRole::back_edge : NodeRole::plain;
}

bool is_pure(const OpDef& def) {
  return !def.is_stateful && !def.outputs.empty() && !takes_reference(def) && !names_function(def) &&
         flow_of(def.name) == Flow::none && def.name != "_SwitchN" && role_of(def.name) == NodeRole::plain;
}

bool has_effect(const OpDef& def) {
  if (flow_of(def.name) != Flow::none || role_of(def.name) != NodeRole::plain) return false;
  // These are stateful only in that they give another result each time.
  const bool only_reads = def.name == "ReadVariableOp" || def.name == "ResourceGather" ||
                          def.name == "TruncatedNormal" || def.name.starts_with("RandomUniform") ||
                          def.name == "RandomStandardNormal";
  return !only_reads && (def.is_stateful || def.outputs.empty() || takes_reference(def));
}

}  // namespace graphlens::tensorflow
