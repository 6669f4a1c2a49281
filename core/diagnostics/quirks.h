#pragma once

#include <string_view>

/// The values of `Diagnostic::quirk`.
namespace graphlens::quirks {

/// In the main graph.
constexpr std::string_view unsorted_nodes = "unsorted-nodes";
/// The same in a subgraph or a function.
constexpr std::string_view unsorted_subgraph = "unsorted-subgraph";
/// The model imports some domain, but not that of a built-in op outside its functions.
constexpr std::string_view missing_opset = "missing-opset";
/// Two initializers of the main graph have one name and one type.
constexpr std::string_view duplicate_initializer = "duplicate-initializer";
/// Two nodes of a graph have one name, in a format whose edges do not name nodes.
constexpr std::string_view repeated_node_name = "repeated-node-name";
/// Before IR version 4, an initializer of the main graph that is not also a graph input.
constexpr std::string_view initializer_not_input = "initializer-not-input";
/// An output of the main graph has no type.
constexpr std::string_view untyped_output = "untyped-output";
/// A stated shape disagrees with the computed one.
constexpr std::string_view stale_shape = "stale-shape";
/// A Constant has a dtype that its opset does not allow yet.
constexpr std::string_view constant_dtype = "constant-dtype";
/// A Constant has a sparse tensor as its `value`.
constexpr std::string_view sparse_value = "sparse-value";
/// An op that the imported opset lacks or has deprecated. Tolerated only where the target has the op at that
/// opset.
constexpr std::string_view op_outside_opset = "op-outside-opset";
/// An op that is in the default domain for one runtime's sake. It is a warning, and nothing under that
/// runtime.
constexpr std::string_view runtime_op = "runtime-op";
/// Shapes do not fit in a branch that a constant rules out. It is a warning, and an error under a target that
/// checks such branches.
constexpr std::string_view dead_branch = "dead-branch";

}  // namespace graphlens::quirks
