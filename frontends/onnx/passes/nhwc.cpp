#include <algorithm>
#include <map>

#include "frontends/onnx/passes/layout/plan.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/op_kinds.h"

namespace graphlens::onnx::passes {
namespace {

bool is_image_transpose(const Op& op) {
  return op.is("Transpose") && op.integers("perm").size() == to_nhwc.size();
}

/// A node that moves gives its result a new name, and a Transpose makes the old one from it. So every name
/// keeps its meaning, and the Transposes that nothing reads are swept away.
class Mover {
 public:
  explicit Mover(Rewriter& rewriter)
      : rewriter_(&rewriter), index_(&rewriter.index()), views_(index_->values().size()) {}

  void move(const Op& op, Role role) {
    NodeDraft& draft = rewriter_->edit(op.id());
    for (std::size_t slot = 0; slot < draft.inputs.size(); ++slot) {
      if (is_image_input(op, slot)) draft.inputs[slot] = read_in_nhwc(op, op.input(slot));
    }
    adapt_to_nhwc(op, draft);
    if (role == Role::absorber) return;
    for (std::size_t slot = 0; slot < draft.outputs.size(); ++slot) {
      if (!draft.outputs[slot].empty()) draft.outputs[slot] = make_in_nhwc(op, op.output(slot));
    }
  }

  /// Lets a Transpose of a moved value read its new form.
  void follow(const Op& transpose) {
    const View& input = views_[transpose.input(0)];
    if (!input.is_moved) {
      views_[transpose.output()] = {transpose.input_name(0), perm_of(transpose)};
      return;
    }
    const View view{input.source, compose(input.perm, perm_of(transpose)), true};
    views_[transpose.output()] = view;
    if (transpose.node().outputs.front() == view.source) {
      rewriter_->remove(transpose.id());
    } else if (std::ranges::is_sorted(view.perm)) {
      rewriter_->replace(transpose.id(), "Identity", {view.source});
    } else {
      rewriter_->edit(transpose.id()).set_integers("perm", view.perm).inputs = {view.source};
    }
  }

  void copy_annotations(GraphId graph) {
    for (QuantizationAnnotation annotation : (*index_)[graph].graph->annotations) {
      const auto found = new_names_.find({graph, annotation.value.id()});
      if (found == new_names_.end()) continue;
      annotation.value = found->second;
      rewriter_->annotate(graph, annotation);
    }
  }

 private:
  /// A value that is `source`, transposed by `perm`.
  struct View {
    Name source;
    Integers perm;
    bool is_moved = false;
  };

  Name new_name(GraphId graph, ValueId value) {
    const Name old = rewriter_->name_of(value);
    return new_names_[{graph, old.id()}] = rewriter_->fresh_name(fmt::format("{}_nhwc", old));
  }

  Name read_in_nhwc(const Op& reader, ValueId value) {
    const View& view = views_[value];
    const bool has_view = !view.source.empty();
    const Integers perm = has_view ? compose(view.perm, to_nhwc) : Integers(std::from_range, to_nhwc);
    if (std::ranges::is_sorted(perm)) return view.source;
    const Name name = rewriter_->name_of(value);
    if (const auto made = new_names_.find({reader.graph(), name.id()}); made != new_names_.end())
      return made->second;

    NodeDraft& transpose =
        rewriter_->insert_before(reader.id(), "Transpose", {has_view ? view.source : name});
    transpose.set_integers("perm", perm).outputs = {new_name(reader.graph(), value)};
    return transpose.output();
  }

  /// The result of a Transpose that the model already has for taking the value to NHWC.
  [[nodiscard]] Name existing_nhwc_name(ValueId value) const {
    for (const Use& use : index_->uses(value)) {
      const Op reader = Op::standard(*rewriter_, use.node);
      const bool is_to_nhwc = reader.is("Transpose") && std::ranges::equal(reader.integers("perm"), to_nhwc);
      // The name is defined earlier from now on, so no subgraph in between may have it too.
      if (is_to_nhwc && reader.graph() == (*index_)[value].graph &&
          !rewriter_->scopes().is_name_reused(reader.output())) {
        return reader.node().outputs.front();
      }
    }
    return {};
  }

  Name make_in_nhwc(const Op& op, ValueId value) {
    Name name = existing_nhwc_name(value);
    if (name.empty()) name = new_name(op.graph(), value);
    views_[value] = {name, Integers(std::from_range, to_nchw), true};
    if ((*index_)[value].reads > 0) {
      rewriter_->insert_after(op.id(), "Transpose", {name}).set_integers("perm", to_nchw).outputs = {
          rewriter_->name_of(value)};
    }
    return name;
  }

  Rewriter* rewriter_;
  const Index* index_;
  IdVector<ValueId, View> views_;
  /// By a graph, and the id of a name: what that value is called there in NHWC.
  std::map<std::pair<GraphId, std::uint32_t>, Name> new_names_;
};

void nhwc(Rewriter& rewriter, const PassOptions& /*options*/) {
  const IdVector<NodeId, Role> roles = plan_nhwc(rewriter);
  Mover mover(rewriter);
  for (const NodeId node : rewriter.nodes()) {
    const Op op = Op::standard(rewriter, node);
    try {
      if (roles[node] != Role::fixed) mover.move(op, roles[node]);
      if (is_image_transpose(op)) mover.follow(op);
    } catch (const NearMiss& miss) {
      throw Refusal(miss.what(), node);
    }
  }
  for (const GraphId graph : rewriter.index().graphs()) mover.copy_annotations(graph);
}

}  // namespace

Pass nhwc_pass() {
  return {.name = "nhwc",
          .summary = "Move layout-sensitive ops to NHWC, with the fewest Transposes",
          .run = nhwc,
          .repeats = false};
}

}  // namespace graphlens::onnx::passes
