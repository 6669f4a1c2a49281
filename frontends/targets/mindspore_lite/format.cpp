#include <algorithm>
#include <map>
#include <utility>

#include "frontends/onnx/passes/layout/roles.h"
#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

using passes::to_nchw;
using passes::to_nhwc;

bool is_image(const Type& type) { return type.shape && type.shape->size() == 4; }

bool is_listed(const Node& node) {
  return is_onnx(node, {"AveragePool", "BatchNormalization", "Conv", "ConvTranspose", "DepthToSpace",
                        "GlobalAveragePool", "GlobalMaxPool", "GridSample", "InstanceNormalization", "LRN",
                        "MaxPool", "PRelu", "Resize", "RoiAlign", "SpaceToDepth", "Upsample"}) ||
         is_own(node, "Resize") || is_own(node, "ROIAlign") || is_own(node, "DeformableConv2d");
}

/// Whether a Resize's four scales or sizes are sure to leave the batch and the channels as they are.
bool resizes_only_the_plane(const Op& op) {
  const Fact& amounts = op.rewriter().fact(op.input(1));
  if (amounts.type.shape != Dims{4} || op.node().attribute("axes") != nullptr) return false;
  if (amounts.reals) return (*amounts.reals)[0] == 1 && (*amounts.reals)[1] == 1;
  const Dims kept =
      is_float(amounts.type.dtype) || !op.input_type(0).shape ? Dims{1, 1} : *op.input_type(0).shape;
  return amounts.elements && op.input_type(0).shape &&
         provably_same(std::span(*amounts.elements).first(2), std::span(kept).first(2));
}

Name plane_amounts(const Op& op) {
  if (op.constant(1) == nullptr)
    return add_gather(op, op.input_name(1), add_list(op, "plane_axes", {2, 3}), 0).output();
  const Array amounts = op.read(1, "amounts");
  Array plane(amounts.dtype(), {2});
  plane.copy(0, amounts, 2, 2);
  return op.add_constant("plane", plane);
}

class Unifier {
 public:
  explicit Unifier(Rewriter& rewriter) : rewriter_(&rewriter), index_(&rewriter.index()) {}

  void move(const Op& op) {
    const Node& node = op.node();
    const bool filters = has_filter(node.op.text());
    if (const Shape& shape = op.input_type(0).shape; shape && shape->size() != 4)
      throw NearMiss("'{}' has rank {}, not 4", op.input_name(0), shape->size());
    if (!is_image(op.input_type(0)) && !(filters && is_image(op.input_type(1))))
      throw NearMiss("'{}' is not known to have rank 4", op.input_name(0));
    if (std::ranges::any_of(node.outputs.subspan(1), [](Name name) { return !name.empty(); }))
      throw NearMiss("it has other results than its image");

    std::vector<Name> inputs(std::from_range, node.inputs);
    if (filters) inputs[1] = filter(op);
    const bool resizes = (node.op == "Resize" || node.op == "Upsample") && inputs.size() == 2;
    if (resizes && resizes_only_the_plane(op)) inputs[1] = plane_amounts(op);
    inputs[0] = before(op, 0);

    NodeDraft& draft = op.edit().set_string("format", "NHWC");
    if (node.domain.empty()) move_to(*rewriter_, draft, twin_domain);
    draft.inputs = std::move(inputs);
    draft.outputs[0] = rewriter_->fresh_name(fmt::format("{}_nhwc", node.outputs[0]));
    NodeDraft& back =
        rewriter_->insert_after(op.id(), "Transpose", {draft.output()}).set_integers("perm", to_nchw);
    back.name = rewriter_->fresh_name(fmt::format("{}_post", stem_of(op)));
    back.outputs = {node.outputs[0]};
  }

 private:
  Name before(const Op& op, std::size_t slot) {
    NodeDraft& draft = add_transpose(op, op.input_name(slot), Integers(std::from_range, to_nhwc));
    draft.name = rewriter_->fresh_name(fmt::format("{}_pre_{}", stem_of(op), slot));
    draft.outputs = {rewriter_->fresh_name(fmt::format("{}_nhwc", op.input_name(slot)))};
    return draft.output();
  }

  Name filter(const Op& op) {
    const Tensor* stored = op.constant(1);
    if (stored == nullptr || stored->dims.size() != 4) return before(op, 1);
    Name& name = filters_[op.input(1)];
    if (name.empty()) {
      name = rewriter_->add_constant((*index_)[op.input(1)].graph, fmt::format("{}_khwc", op.input_name(1)),
                                     tensor_of(*rewriter_, op.read(1, "weight").transposed(to_nhwc)));
    }
    return name;
  }

  Rewriter* rewriter_;
  const Index* index_;
  std::map<ValueId, Name> filters_;
};

void move_inputs(Rewriter& rewriter) {
  const Index& index = rewriter.index();
  std::vector<ValueId> fed = index[main_graph].inputs;
  std::erase_if(fed, [&](ValueId input) { return index[input].initializer != nullptr; });
  // The Transpose is a twin, which tells it from the model's own.
  const auto has_moved = [&](const Use& use) {
    return index[use.node].op == "Transpose" && index[use.node].domain == twin_domain;
  };
  for (const ValueId input : fed) {
    const ValueEntry& entry = index[input];
    Type type = type_of(entry.declaration->type);
    if (!is_image(type) || (fed.size() == 1 && type.shape->back().is(3))) continue;
    if (entry.reads == 0 || entry.reads != index.uses(input).size() || entry.is_ambiguous ||
        std::ranges::any_of(index.uses(input), has_moved))
      continue;
    std::rotate(type.shape->begin() + 1, type.shape->begin() + 2, type.shape->end());
    rewriter.restate(input, type);
    NodeDraft& back = move_to(rewriter, rewriter.prepend(main_graph, "Transpose", {entry.name}), twin_domain);
    back.set_integers("perm", to_nchw).name = rewriter.fresh_name(fmt::format("{}_nh2nc", entry.name));
    back.outputs = {rewriter.fresh_name(fmt::format("{}_nchw", entry.name))};
    redirect(rewriter, input, back.output());
  }
}

}  // namespace

void unify_format(Rewriter& rewriter, const PassOptions& options) {
  Unifier unifier(rewriter);
  for (const NodeId id : rewritable_nodes(rewriter)) {
    const Node& node = rewriter.index()[id];
    if (!is_listed(node) || rewriter.schema(id) == nullptr || node.attribute("format") != nullptr) continue;
    Op(rewriter, id).attempt([&](const Op& op) { unifier.move(op); });
  }
  if (rewriter.places() == 0 && !options.flag("mindir")) move_inputs(rewriter);
}

}  // namespace graphlens::onnx::lite
