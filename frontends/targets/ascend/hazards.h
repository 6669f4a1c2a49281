#pragma once

#include <span>
#include <string>

#include "core/passes/rewriter.h"
#include "core/policy/coded_rule.h"

namespace graphlens::ascend {

/// What GE refuses or gets wrong. Each is also listed in `hazard_rules`.
namespace hazard {

inline constexpr CodedRule unmapped_op{
    "op-without-mapping",
    "graphlens knows no GE op for this TensorFlow op, and passes it through under its own name.",
    "GE's parser fails on an op that neither it nor a plug-in has. Declare those that yours has in "
    "graphlens.toml."};
inline constexpr CodedRule missing_function{
    "subgraph-function-missing",
    "GE builds a control-flow op's subgraphs from the functions that it names, and needs each of them.",
    "Export the graph again, with its function library."};
inline constexpr CodedRule recursive_function{
    "subgraph-function-recurses", "GE copies each function into a subgraph, which cannot contain itself.",
    "Write the recursion as a loop."};
inline constexpr CodedRule nested_functions{"function-attribute-depth",
                                            "GE limits how deeply functions nest within an attribute.",
                                            "Nest them less deeply."};
inline constexpr CodedRule squeeze_descriptor{
    "squeeze-descriptor",
    "GE computes a size in bytes from a Squeeze's tensor descriptors. That needs a dtype of a known size, "
    "and must fit in 64 bits.",
    "Correct or remove the descriptor."};
inline constexpr CodedRule squeeze_axis{"squeeze-axis-attribute",
                                        "GE obeys a Squeeze's `axis`, which TensorFlow ignores.",
                                        "Name the axes in 'squeeze_dims', which both read."};
inline constexpr CodedRule squeeze_both_axes{"squeeze-axes-twice",
                                             "GE refuses a Squeeze that has both `axis` and `squeeze_dims`.",
                                             "Remove 'axis': TensorFlow reads only 'squeeze_dims'."};

inline constexpr CodedRule scope_not_fused{
    "scope-not-fused", "The scope computes the fused op, but GE's pattern does not match it.",
    "GE then runs the scope's ops one by one."};
inline constexpr CodedRule scope_misfit{
    "scope-fused-wrongly",
    "GE matches a scope by its names and its counts of ops, and does not check what it computes.",
    "If GE fuses it, the graph breaks or changes its meaning. Rename the scope, or switch that fusion off."};
inline constexpr CodedRule scope_stray_node{
    "scope-stray-node",
    "GE deletes every node of a scope that it fuses, also those that compute something else.",
    "Move it out of the scope."};
inline constexpr CodedRule scope_numbered_name{
    "scope-numbered-name",
    "GE finds a fused op's ports by the ends of node names, which a scope's numeric suffix changes.",
    "Give the scope a name with no number."};
inline constexpr CodedRule scope_parameter{
    "scope-parameter-storage",
    "GE reads a fused op's parameter from a constant in one stored form only, whatever the constant's dtype.",
    "Store it as a full list of values, in the parameter's own dtype."};
inline constexpr CodedRule layer_norm_vetoed{
    "layer-norm-fusion-off", "Some nodes make GE give up on fusing LayerNorm in the whole graph.",
    "GE then runs the scopes' ops one by one."};
inline constexpr CodedRule layer_norm_rank{
    "layer-norm-fusion-rank",
    "GE takes a fused LayerNorm's axes for the last ones. Without the input's rank, that cannot be checked.",
    "Give the shapes of the model's inputs."};
inline constexpr CodedRule layer_norm_parameters{
    "layer-norm-fusion-parameters",
    "GE applies a fused LayerNorm's scale and offset along the last axis, however many they span.",
    "Switch ScopeLayerNormPass off."};
inline constexpr CodedRule layer_norm_epsilon{
    "layer-norm-fusion-epsilon", "GE gives a fused LayerNorm its default epsilon, and not the graph's.",
    "Switch ScopeLayerNormPass off if the difference matters."};
inline constexpr CodedRule layer_norm_variance{
    "layer-norm-fusion-variance",
    "A node outside a LayerNorm's scope reads an inner value, for which GE gives it the variance.",
    "That is right only for GE's own gradient of LayerNorm."};

inline constexpr CodedRule switch_shared_wait{
    "switch-shared-wait",
    "GE joins the Switches of one predicate, so that each waits for the control inputs of all. That can keep "
    "nodes from running, or close a cycle.",
    "Give this Switch an Identity of the predicate, so that GE joins it with no other."};
inline constexpr CodedRule switch_opposite_branch{
    "switch-opposite-branch",
    "A Switch within one branch of its own predicate has readers on the other. TensorFlow never runs them, "
    "and GE does.",
    "Remove those nodes."};
inline constexpr CodedRule switch_dropped_edge{
    "switch-dropped-edge",
    "GE drops a Switch's control input that follows from another Switch of the same predicate.",
    "Put the control input on the Switch's readers."};

}  // namespace hazard

std::span<const CodedRule> hazard_rules();

/// `message` is a whole sentence.
void report_hazard(Rewriter& rewriter, NodeId node, const CodedRule& rule, std::string message,
                   Severity severity = Severity::warning);

}  // namespace graphlens::ascend
