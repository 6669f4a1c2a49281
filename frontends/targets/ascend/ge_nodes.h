#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/passes/rewriter.h"
#include "frontends/targets/ascend/hazards.h"

/// GE's ops, in a model of either format. In a TensorFlow graph they have a domain of their own.
namespace graphlens::ascend {

constexpr std::string_view ge_domain = "ge";
/// There, this attribute lists the dtypes of their outputs.
constexpr std::string_view output_types_attribute = "_output_types";

bool is_ge(const Model& model);

/// Of a FrameworkOp, the op that it wraps.
std::string_view op_of(const Node& node);
/// Empty unless the attribute holds one string.
std::string_view text_of(const Attribute* attribute);

void set_ge_op(const Model& model, NodeDraft& draft, std::string_view op);
/// Adds a node before `place`, named `name` or, if that is taken, `name_1`. It has no outputs yet.
NodeDraft& add_ge_node(Rewriter& rewriter, NodeId place, std::string_view op, std::string_view name,
                       std::vector<Name> inputs);
/// As above, with a name that is fresh already.
NodeDraft& add_ge_node(Rewriter& rewriter, NodeId place, std::string_view op, Name name,
                       std::vector<Name> inputs);
/// Gives the draft its outputs, and states its ports as the model's format does. It comes after its
/// attributes.
void state_ge_types(const Model& model, NodeDraft& draft, std::span<const Type> inputs,
                    std::span<const Type> outputs);
std::vector<Type> input_types(const Analysis& analysis, NodeId node);
std::vector<Type> output_types(const Analysis& analysis, NodeId node);

/// As the readers of both formats do, so that a preview shows what is written.
void sort_attributes(NodeDraft& draft);
/// Keeps the first of each name.
void drop_repeats(std::vector<Name>& names);

}  // namespace graphlens::ascend
