#include <algorithm>
#include <unordered_map>

#include "core/passes/op.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// Whether every element is known, and some only in terms of the inputs' sizes.
bool is_symbolic(const Fact& fact) {
  return fact.type.dtype == DType::int64 && fact.elements &&
         std::ranges::all_of(*fact.elements, &Dim::is_known) &&
         std::ranges::any_of(*fact.elements, &Dim::is_symbolic);
}

class ShapeReuser {
 public:
  explicit ShapeReuser(Rewriter& rewriter)
      : rewriter_(&rewriter), first_with_(rewriter.index().graphs().size()) {
    for (const ValueId input : rewriter.index()[main_graph].inputs) {
      const Shape& shape = rewriter.type(input).shape;
      for (std::size_t axis = 0; shape && axis < shape->size(); ++axis) {
        if ((*shape)[axis].is_symbolic()) input_axes_.emplace((*shape)[axis].hash(), InputAxis{input, axis});
      }
    }
  }

  void reuse(const Op& op) {
    const Fact& fact = rewriter_->fact(op.output());
    if (op.node().outputs.size() != 1 || op.node().has_subgraphs || !is_symbolic(fact)) return;
    const auto [first, is_new] = first_with_[op.graph()].emplace(fact.hash, op.output());
    if (is_new) {
      read_from_input(op, fact);
    } else if (rewriter_->fact(first->second) == fact) {
      rewriter_->bypass(op.id(), first->second);
    }
  }

 private:
  struct InputAxis {
    ValueId input;
    std::size_t axis;
  };

  /// A run of an input's sizes takes one Shape.
  void read_from_input(const Op& op, const Fact& fact) {
    const Dims& sizes = *fact.elements;
    const auto found = input_axes_.find(sizes.front().hash());
    if (op.graph() != main_graph || fact.type.shape->size() != 1 || found == input_axes_.end()) return;
    const auto [input, start] = found->second;
    const std::span<const Dim> all = *rewriter_->type(input).shape;
    const std::size_t end = start + sizes.size();
    if (end > all.size() || !provably_same(all.subspan(start, sizes.size()), sizes)) return;
    if ((op.is("Shape") && op.input(0) == input) || (sizes.size() != all.size() && op.opset() < 15)) return;

    NodeDraft& shape = rewriter_->replace(op.id(), "Shape", {rewriter_->name_of(input)});
    if (start > 0) shape.set_integer("start", static_cast<std::int64_t>(start));
    if (end < all.size()) shape.set_integer("end", static_cast<std::int64_t>(end));
  }

  Rewriter* rewriter_;
  /// By the hash of a fact.
  IdVector<GraphId, std::unordered_map<std::uint64_t, ValueId>> first_with_;
  /// By the hash of a size.
  std::unordered_map<std::uint64_t, InputAxis> input_axes_;
};

void reuse_shapes(Rewriter& rewriter, const PassOptions& /*options*/) {
  if (rewriter.nodes("Shape").empty()) return;
  ShapeReuser reuser(rewriter);
  for_each_op(rewriter, {}, [&](const Op& op) { reuser.reuse(op); });
}

}  // namespace

Pass reuse_shapes_pass() {
  return {.name = "reuse-shapes",
          .summary = "Compute each symbolic size once, straight from an input's shape where it can be",
          .run = reuse_shapes};
}

}  // namespace graphlens::onnx::passes
