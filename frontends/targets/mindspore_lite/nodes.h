#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/passes/op.h"
#include "core/passes/pass.h"
#include "core/passes/rewriter.h"
#include "frontends/targets/mindspore_lite/domains.h"

namespace graphlens::onnx::lite {

/// Whether it is ONNX's op or its twin.
bool is_onnx(const Node& node, OpNames ops);
bool is_own(const Node& node, std::string_view op);
/// Whether it has one of these names, whatever its domain, and is no result of the import.
bool is_named(const Node& node, OpNames ops);
bool is_control_flow(const Node& node);
/// Whether the converter reads the graph: the main one, and those that If and Loop lead to.
bool is_imported(const Index& index, GraphId graph);
/// Whether the model has any of these words at all. It lets a pass stop before it costs an analysis.
bool mentions(const Model& model, OpNames ops);

std::string_view text_of(const Node& node, std::string_view attribute, std::string_view otherwise);
std::span<const std::int64_t> integers_of(const Node& node, std::string_view attribute);
float real_of(const Node& node, std::string_view attribute, float otherwise);

/// Puts the draft in one of our domains, and imports that.
NodeDraft& move_to(Rewriter& rewriter, NodeDraft& draft, std::string_view domain);
/// Makes every node that reads the value read `name`.
void redirect(Rewriter& rewriter, ValueId value, Name name);

/// The node's name, or else its first output's.
inline Name stem_of(const Op& op) {
  return op.node().name.empty() ? op.node().outputs.front() : op.node().name;
}

// Each throws `NearMiss`.
void require_inputs(const Op& op, std::size_t least, std::size_t most);
void require_opset(const Op& op, std::int64_t least);

/// An int32 constant, as the converter's are. Larger values saturate.
Name add_list(const Op& op, std::string_view role, const Integers& values);

// Each adds a node before `op`, which means the same in every opset that has it.
NodeDraft& add_in(std::string_view domain, const Op& op, std::string_view new_op, std::vector<Name> inputs);
NodeDraft& add_cast(const Op& op, Name x, DType to);
NodeDraft& add_concat(const Op& op, std::vector<Name> parts, std::int64_t axis);
NodeDraft& add_gather(const Op& op, Name x, Name indices, std::int64_t axis);
NodeDraft& add_reshape(const Op& op, Name x, const Integers& shape);
NodeDraft& add_transpose(const Op& op, Name x, const Integers& perm);

/// Removes the node; `last` takes its name and its outputs.
void end_with(const Op& op, NodeDraft& last);
/// Makes the node one of our own ops, with its attributes but for those `dropped`.
NodeDraft& become(const Op& op, std::string_view own_op, std::vector<Name> inputs, OpNames dropped = {});

/// The nodes of imported graphs that the passes may change. Unlike `Rewriter::nodes`, they include ops that
/// ONNX does not know.
std::vector<NodeId> rewritable_nodes(const Rewriter& rewriter);
/// Attempts `rewrite` on each of those that `is_named` so and has an output.
void for_each_named(Rewriter& rewriter, OpNames ops, const std::function<void(const Op&)>& rewrite);

/// Each element as the narrower dtype, saturated.
Array narrowed(const Array& wide, DType to);

}  // namespace graphlens::onnx::lite
