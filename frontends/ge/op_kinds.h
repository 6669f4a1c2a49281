#pragma once

#include <string_view>

#include "core/ir/node.h"

/// What sort of node one is, beyond what the catalogue says.
namespace graphlens::ge {

inline bool is_constant_op(std::string_view op) { return op == "Const" || op == "Constant"; }

NodeRole role_of_op(std::string_view op);

/// Whether naming it among a graph's outputs means the node itself, and no value.
inline bool is_sink(const Node& node) {
  return node.outputs.empty() || role_of_op(node.op.text()) == NodeRole::output;
}

inline bool has_descriptors(const Node& node) {
  return !node.details->input_ports.empty() || !node.details->output_ports.empty();
}

/// Whether the op only hands a value on to a branch or an iteration.
bool is_routing_op(std::string_view op);

/// Whether the compiler has made it of several nodes. It keeps the type of one of them, but has the inputs
/// and outputs of them all, and maybe the attributes of none.
bool is_fused(const Node& node);

/// Whether it is fused, or has been given an engine, a kernel or memory. Constant inputs may then have been
/// folded into the kernel, and dtypes are the kernel's.
bool is_compiled(const Node& node);

}  // namespace graphlens::ge
