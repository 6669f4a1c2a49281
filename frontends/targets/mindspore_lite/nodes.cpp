#include "frontends/targets/mindspore_lite/nodes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/analysis/op_table.h"
#include "frontends/onnx/dtypes.h"

namespace graphlens::onnx::lite {
namespace {

std::int64_t default_opset(const Model& model) {
  return imported_version(model, nullptr, Name()).value_or(1);
}

}  // namespace

bool is_onnx(const Node& node, OpNames ops) {
  return (node.domain.empty() || node.domain == twin_domain) && std::ranges::contains(ops, node.op.text());
}

bool is_own(const Node& node, std::string_view op) { return node.op == op && node.domain == own_domain; }

bool is_named(const Node& node, OpNames ops) {
  return std::ranges::contains(ops, node.op.text()) && node.domain != own_domain;
}

bool is_control_flow(const Node& node) {
  return is_onnx(node, {"If", "Loop"}) || is_own(node, "If") || is_own(node, "While");
}

bool is_imported(const Index& index, GraphId graph) {
  while (index[graph].owner && is_control_flow(index[index[graph].owner])) graph = index[graph].parent;
  return graph == main_graph;
}

bool mentions(const Model& model, OpNames ops) {
  return std::ranges::any_of(ops, [&](std::string_view op) { return !model.store.find(op).empty(); });
}

std::string_view text_of(const Node& node, std::string_view attribute, std::string_view otherwise) {
  const Attribute* found = node.attribute(attribute);
  return found == nullptr || found->strings().empty() ? otherwise : found->strings().front();
}

std::span<const std::int64_t> integers_of(const Node& node, std::string_view attribute) {
  const Attribute* found = node.attribute(attribute);
  return found == nullptr ? std::span<const std::int64_t>() : found->integers();
}

float real_of(const Node& node, std::string_view attribute, float otherwise) {
  const Attribute* found = node.attribute(attribute);
  return found == nullptr || found->reals().empty() ? otherwise : found->reals().front();
}

NodeDraft& move_to(Rewriter& rewriter, NodeDraft& draft, std::string_view domain) {
  if (!domain.empty())
    rewriter.import_opset(main_graph, domain, domain == twin_domain ? default_opset(rewriter.model()) : 1);
  return draft.set_op(draft.op.text(), domain);
}

void redirect(Rewriter& rewriter, ValueId value, Name name) {
  for (const Use& use : rewriter.index().uses(value)) rewriter.edit(use.node).inputs[use.slot] = name;
}

void require_inputs(const Op& op, std::size_t least, std::size_t most) {
  std::span<const Name> inputs = op.inputs();
  while (!inputs.empty() && inputs.back().empty()) inputs = inputs.first(inputs.size() - 1);
  if (std::ranges::any_of(inputs, &Name::empty)) throw NearMiss("it leaves out an input before its last");
  if (inputs.size() < least) throw NearMiss("it has too few inputs");
  if (inputs.size() > most) throw NearMiss("it has too many inputs");
}

void require_opset(const Op& op, std::int64_t least) {
  if (op.opset() < least) throw NearMiss("the ops that would replace it need opset {}", least);
}

Name add_list(const Op& op, std::string_view role, const Integers& values) {
  return op.add_constant(role, narrowed(Array::of(values), DType::int32));
}

NodeDraft& add_in(std::string_view domain, const Op& op, std::string_view new_op, std::vector<Name> inputs) {
  return move_to(op.rewriter(), op.add(new_op, std::move(inputs)), domain);
}

NodeDraft& add_cast(const Op& op, Name x, DType to) {
  return op.add("Cast", {x}).set_integer("to", code_of(to));
}

NodeDraft& add_concat(const Op& op, std::vector<Name> parts, std::int64_t axis) {
  return op.add("Concat", std::move(parts)).set_integer("axis", axis);
}

NodeDraft& add_gather(const Op& op, Name x, Name indices, std::int64_t axis) {
  return op.add("Gather", {x, indices}).set_integer("axis", axis);
}

NodeDraft& add_reshape(const Op& op, Name x, const Integers& shape) {
  return add_in(twin_domain, op, "Reshape", {x, add_list(op, "shape", shape)});
}

NodeDraft& add_transpose(const Op& op, Name x, const Integers& perm) {
  return op.add("Transpose", {x}).set_integers("perm", perm);
}

void end_with(const Op& op, NodeDraft& last) {
  last.name = op.node().name;
  last.outputs.assign_range(op.outputs());
  for (const Attribute& attribute : op.attributes()) {
    if (attribute.name.text().starts_with("__output")) last.set(attribute);
  }
  op.rewriter().remove(op.id());
}

NodeDraft& become(const Op& op, std::string_view own_op, std::vector<Name> inputs, OpNames dropped) {
  NodeDraft& draft = move_to(op.rewriter(), op.edit().set_op(own_op), own_domain);
  while (!inputs.empty() && inputs.back().empty()) inputs.pop_back();
  draft.inputs = std::move(inputs);
  for (const std::string_view attribute : dropped) draft.erase(attribute);
  return draft;
}

std::vector<NodeId> rewritable_nodes(const Rewriter& rewriter) {
  const Index& index = rewriter.index();
  IdVector<NodeId, bool> is_sound(index.nodes().size());
  for (const NodeId node : rewriter.nodes()) is_sound[node] = true;
  for (const NodeId node : index.nodes()) {
    if (rewriter.schema(node) == nullptr) is_sound[node] = rewriter.callee(node) == nullptr;
  }
  for (const Use& use : index.unresolved_inputs()) is_sound[use.node] = false;
  std::vector<NodeId> nodes;
  for (const NodeId node : index.nodes()) {
    if (is_sound[node] && is_imported(index, index.graph_of(node))) nodes.push_back(node);
  }
  return nodes;
}

void for_each_named(Rewriter& rewriter, OpNames ops, const std::function<void(const Op&)>& rewrite) {
  if (!mentions(rewriter.model(), ops)) return;
  for (const NodeId id : rewritable_nodes(rewriter)) {
    const Node& node = rewriter.index()[id];
    if (is_named(node, ops) && !node.outputs.empty()) Op(rewriter, id).attempt(rewrite);
  }
}

Array narrowed(const Array& wide, DType to) {
  constexpr double most = std::numeric_limits<float>::max();
  Array result(to, wide.dims());
  for (std::size_t at = 0; at < result.size(); ++at) {
    if (to == DType::int32) {
      result.set_integer(at, std::clamp<std::int64_t>(wide.integer(at), INT32_MIN, INT32_MAX));
    } else {
      const double value = wide.real(at);
      result.set_real(at, std::isfinite(value) ? std::clamp(value, -most, most) : value);
    }
  }
  return result;
}

}  // namespace graphlens::onnx::lite
