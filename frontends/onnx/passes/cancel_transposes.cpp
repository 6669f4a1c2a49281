#include <algorithm>
#include <unordered_map>

#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/op_kinds.h"

namespace graphlens::onnx::passes {
namespace {

/// The slot of the one input of an elementwise op that is more than a single number, if the rank is to be
/// `rank`.
std::optional<std::size_t> only_tensor_input(const Op& op, std::size_t rank) {
  if (!is_elementwise(op)) return std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t slot = 0; slot < op.node().inputs.size(); ++slot) {
    const Tensor* constant = op.constant(slot);
    if (!op.input(slot) ||
        (constant != nullptr && element_count(constant->dims) == 1 && constant->dims.size() <= rank))
      continue;
    if (found) return std::nullopt;
    found = slot;
  }
  return found;
}

class Canceller {
 public:
  explicit Canceller(Rewriter& rewriter) : rewriter_(&rewriter) {}

  void cancel(const Op& transpose) {
    const Integers perm = perm_of(transpose);
    if (perm.empty()) throw NearMiss("it has no perm, and the rank of its input is not known");

    View view{transpose.id(), perm};
    const auto before = views_.find(transpose.input(0).index());
    if (before != views_.end() && rewriter_->index().graph_of(before->second.first) == transpose.graph()) {
      view = {before->second.first, compose(before->second.perm, perm)};
    } else if (cancel_across_elementwise(transpose, perm)) {
      return;
    }
    const Op first(*rewriter_, view.first);
    if (std::ranges::is_sorted(view.perm)) {
      rewriter_->bypass(transpose.id(), first.input(0));
    } else if (view.first != transpose.id()) {
      rewriter_->edit(transpose.id()).set_integers("perm", view.perm).from(first.node()).inputs = {
          first.input_name(0)};
    }
    views_.emplace(transpose.output().index(), std::move(view));
  }

 private:
  /// A value that is the input of the Transpose `first`, permuted.
  struct View {
    NodeId first;
    Integers perm;
  };

  bool cancel_across_elementwise(const Op& last, const Integers& perm) {
    std::vector<Op> between;
    std::size_t entry = 0;
    Op first = last.producer(0);
    while (const auto slot = only_tensor_input(first, perm.size())) {
      if (!first.is_read_once()) {
        if (first.producer(*slot).is("Transpose")) {
          last.skip(fmt::format("'{}', between it and an earlier Transpose, has other readers",
                                first.node().outputs.front()));
        }
        return false;
      }
      between.push_back(first);
      entry = *slot;
      first = first.producer(entry);
    }
    if (between.empty() || !first.is("Transpose") || perm_of(first).empty()) return false;

    const Integers both = compose(perm_of(first), perm);
    if (!std::ranges::is_sorted(both) && !first.is_read_once()) return false;
    rewriter_->edit(between.back().id()).inputs[entry] = first.input_name(0);
    for (const Op& op : between) rewriter_->drop_declaration(op.output());
    if (std::ranges::is_sorted(both)) {
      rewriter_->bypass(last.id(), last.input(0));
    } else {
      rewriter_->edit(last.id()).set_integers("perm", both).from(first.node());
    }
    return true;
  }

  Rewriter* rewriter_;
  /// By the index of a value.
  std::unordered_map<std::uint32_t, View> views_;
};

void cancel_transposes(Rewriter& rewriter, const PassOptions& /*options*/) {
  Canceller canceller(rewriter);
  for_each_op(rewriter, {"Transpose"}, [&](const Op& transpose) { canceller.cancel(transpose); });
}

}  // namespace

Pass cancel_transposes_pass() {
  return {
      .name = "cancel-transposes",
      .summary = "Make one Transpose, or none, of those that follow each other, also across elementwise ops",
      .run = cancel_transposes};
}

}  // namespace graphlens::onnx::passes
