#include "frontends/onnx/passes/layout/plan.h"

#include <algorithm>

#include "frontends/onnx/passes/layout/min_cut.h"
#include "frontends/onnx/passes/support/op_kinds.h"

namespace graphlens::onnx::passes {
namespace {

constexpr MinCut::Vertex in_nhwc = MinCut::source;
constexpr MinCut::Vertex in_nchw = MinCut::sink;

/// Spreads out from the sensitive ops. Each image is a group of its producer and its readers, and costs a
/// Transpose if they disagree.
class Planner {
 public:
  explicit Planner(Rewriter& rewriter)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        roles_(index_->nodes().size()),
        vertices_(index_->nodes().size(), in_nchw),
        is_seen_(index_->values().size()) {}

  IdVector<NodeId, Role> plan() {
    std::vector<Op> sensitive;
    for_each_op(*rewriter_, {}, [&](const Op& op) {
      if (is_layout_sensitive(op) && is_movable(op) && role_of(op) == Role::sensitive)
        sensitive.push_back(op);
    });
    if (sensitive.empty()) return std::move(roles_);

    for_each_op(*rewriter_, {}, [&](const Op& op) {
      if (!is_layout_sensitive(op) && is_movable(op)) roles_[op.id()] = role_of(op);
    });
    for (const Op& op : sensitive) join(op, Role::sensitive, in_nhwc);
    while (!images_.empty()) {
      const ValueId image = images_.back();
      images_.pop_back();
      add_group(image);
    }
    const std::vector<bool> is_nhwc = cut_.solve();
    for (const NodeId node : index_->nodes()) {
      if (!is_nhwc[vertices_[node]]) roles_[node] = Role::fixed;
    }
    return std::move(roles_);
  }

 private:
  [[nodiscard]] bool is_movable(const Op& op) const {
    const Function* function = (*index_)[op.graph()].function;
    if (function != nullptr && function->domain != nhwc_domain && is_layout_sensitive(op)) {
      op.skip("it stands in a function: run inline-functions first");
    }
    return function == nullptr;
  }

  void join(const Op& op, Role role, MinCut::Vertex vertex) {
    roles_[op.id()] = role;
    vertices_[op.id()] = vertex;
    for (std::size_t slot = 0; slot < op.node().inputs.size(); ++slot) {
      if (is_image_input(op, slot)) visit(op.input(slot));
    }
    if (role == Role::sensitive) visit(op.output());
    if (role != Role::follower) return;
    for (const ValueId output : index_->outputs(op.id())) visit(output);
  }

  void visit(ValueId image) {
    if (is_seen_[image]) return;
    is_seen_[image] = true;
    images_.push_back(image);
  }

  MinCut::Vertex vertex_of(NodeId node) {
    if (roles_[node] != Role::fixed && vertices_[node] == in_nchw)
      join(Op::standard(*rewriter_, node), roles_[node], cut_.add_vertex());
    return vertices_[node];
  }

  /// An existing Transpose is removed if the new layout cancels its `perm`, and otherwise works in either
  /// layout.
  bool add_transpose(std::vector<MinCut::Vertex>& members, NodeId node,
                     std::span<const std::int64_t> undone) {
    const Op op = Op::standard(*rewriter_, node);
    if (!op.is("Transpose") || op.integers("perm").size() != undone.size()) return false;
    if (std::ranges::equal(op.integers("perm"), undone)) members.push_back(in_nhwc);
    return true;
  }

  void add_group(ValueId image) {
    const ValueEntry& entry = (*index_)[image];
    std::vector<MinCut::Vertex> members;
    if (!entry.producer || !add_transpose(members, entry.producer, to_nchw)) {
      members.push_back(entry.producer && roles_[entry.producer] != Role::absorber ? vertex_of(entry.producer)
                                                                                   : in_nchw);
    }
    if (rewriter_->is_graph_output(image)) members.push_back(in_nchw);
    for (const Use& use : index_->uses(image)) {
      if (add_transpose(members, use.node, to_nhwc)) continue;
      const bool can_move =
          roles_[use.node] != Role::fixed && is_image_input(Op::standard(*rewriter_, use.node), use.slot);
      members.push_back(can_move ? vertex_of(use.node) : in_nchw);
    }
    cut_.add_group(members);
  }

  Rewriter* rewriter_;
  const Index* index_;
  IdVector<NodeId, Role> roles_;
  IdVector<NodeId, MinCut::Vertex> vertices_;
  IdVector<ValueId, bool> is_seen_;
  std::vector<ValueId> images_;
  MinCut cut_;
};

}  // namespace

IdVector<NodeId, Role> plan_nhwc(Rewriter& rewriter) { return Planner(rewriter).plan(); }

}  // namespace graphlens::onnx::passes
