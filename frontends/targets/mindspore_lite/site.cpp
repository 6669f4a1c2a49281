#include "frontends/targets/mindspore_lite/site.h"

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

std::int64_t Site::opset() const { return default_opset(rewriter_->model()); }

Array Site::read(std::size_t slot, std::string_view role) const {
  if (constant(slot) == nullptr) throw NearMiss("the {} '{}' is not a constant", role, name(slot));
  return {rewriter_->model(), *constant(slot)};
}

void Site::require_inputs(std::size_t least, std::size_t most) const {
  std::span<const Name> inputs = node().inputs;
  while (!inputs.empty() && inputs.back().empty()) inputs = inputs.first(inputs.size() - 1);
  if (std::ranges::any_of(inputs, &Name::empty)) throw NearMiss("it leaves out an input before its last");
  if (inputs.size() < least) throw NearMiss("it has too few inputs");
  if (inputs.size() > most) throw NearMiss("it has too many inputs");
}

void Site::require_opset(std::int64_t least) const {
  if (opset() < least) throw NearMiss("the ops that would replace it need opset {}", least);
}

Name Site::add_constant(std::string_view role, const Array& array) const {
  return rewriter_->add_constant(graph(), fmt::format("{}_{}", stem(), role),
                                 passes::tensor_of(*rewriter_, array));
}

Name Site::add_scalar(std::string_view role, DType dtype, double value) const {
  return add_constant(role, Array::filled(dtype, {}, value));
}

Name Site::add_list(std::string_view role, const Integers& values) const {
  return add_constant(role, narrowed(Array::of(values), DType::int32));
}

NodeDraft& Site::add(std::string_view op, std::vector<Name> inputs, std::string_view domain) const {
  return move_to(*rewriter_, rewriter_->insert_before(id_, op, std::move(inputs)), domain);
}

NodeDraft& Site::cast(Name x, DType to) const { return add("Cast", {x}).set_integer("to", code_of(to)); }

NodeDraft& Site::concat(std::vector<Name> parts, std::int64_t axis) const {
  return add("Concat", std::move(parts)).set_integer("axis", axis);
}

NodeDraft& Site::gather(Name x, Name indices, std::int64_t axis) const {
  return add("Gather", {x, indices}).set_integer("axis", axis);
}

NodeDraft& Site::reshape(Name x, const Integers& shape) const {
  return add("Reshape", {x, add_list("shape", shape)}, twin_domain);
}

NodeDraft& Site::transpose(Name x, const Integers& perm) const {
  return add("Transpose", {x}).set_integers("perm", perm);
}

void Site::end_with(NodeDraft& last) const {
  last.name = node().name;
  last.outputs.assign_range(node().outputs);
  for (const Attribute& attribute : node().attributes) {
    if (attribute.name.text().starts_with("__output")) last.set(attribute);
  }
  rewriter_->remove(id_);
}

void Site::become(std::string_view op, std::vector<Name> inputs, OpNames dropped) const {
  NodeDraft& draft = move_to(*rewriter_, rewriter_->edit(id_).set_op(op), own_domain);
  while (!inputs.empty() && inputs.back().empty()) inputs.pop_back();
  draft.inputs = std::move(inputs);
  for (const std::string_view attribute : dropped) draft.erase(attribute);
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

void for_each_site(Rewriter& rewriter, OpNames ops, const std::function<void(const Site&)>& rewrite) {
  if (!mentions(rewriter.model(), ops)) return;
  for (const NodeId id : rewritable_nodes(rewriter)) {
    const Node& node = rewriter.index()[id];
    if (!is_named(node, ops) || node.outputs.empty()) continue;
    rewriter.task().throw_if_cancelled();
    try {
      rewrite(Site(rewriter, id));
    } catch (const NearMiss& miss) {
      rewriter.skip(id, miss.what());
    }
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
