#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/index/index.h"
#include "core/passes/node_draft.h"
#include "core/passes/pass.h"

namespace graphlens {

class Dialect;
class Rewriter;
class Writer;
struct Type;

/// What changing a model needs to know of its format. An implementation is stateless, and never destroyed.
class Backend {
 public:
  virtual ~Backend() = default;

  /// That of the models which it serves.
  [[nodiscard]] virtual const Dialect& dialect() const = 0;
  [[nodiscard]] virtual const Writer& writer() const = 0;
  /// The passes that only this format has.
  [[nodiscard]] virtual std::span<const Pass> passes() const { return {}; }

  /// Whether the node's one output is its one input.
  [[nodiscard]] virtual bool is_identity(const Node& node) const = 0;
  /// Whether the node must run even if nothing reads it.
  [[nodiscard]] virtual bool has_effect(const Node& node) const = 0;
  /// The tensor that a literal node yields, or null. One that the node does not hold as such goes in `store`.
  [[nodiscard]] virtual const Tensor* literal_of(const Node& node, Store& store) const = 0;

  // Each sets the op and the attributes of a draft that has its inputs and outputs.
  virtual void make_identity(NodeDraft& draft) const { draft.set_op("Identity"); }
  virtual void make_literal(NodeDraft& draft, const Tensor& tensor) const = 0;
  virtual void make_cast(NodeDraft& draft, DType to) const = 0;
  // Asked only of a format whose inputs and outputs are nodes.
  /// The input node at `position` among its graph's. If the draft is an input node already, only its shape
  /// changes.
  virtual void make_input(NodeDraft& /*draft*/, const Type& /*type*/, std::size_t /*position*/) const {}
  /// The node whose inputs are the graph's results. False if the format has none.
  virtual bool make_output(NodeDraft& /*draft*/) const { return false; }
  /// Follows each of the above, for formats whose nodes state their types.
  virtual void state_types(NodeDraft& /*draft*/, std::span<const Type> /*inputs*/,
                           std::span<const Type> /*outputs*/) const {}

  /// Replaces each conditional whose condition is proven by the branch that it takes.
  virtual void take_decided_branches(Rewriter& /*rewriter*/) const {}
  /// Replaces each conditional of which just one branch cannot run at the model's shapes by the other, and
  /// says so. A run that would have taken it still fails.
  virtual void drop_failing_branches(Rewriter& /*rewriter*/) const {}

  /// The names of values in the model's training graphs. No pass sees those graphs, but they may read any
  /// value of the main graph, and update its initializers. Empty if there are none.
  [[nodiscard]] virtual std::vector<std::string_view> names_in_training(const Model& /*model*/) const {
    return {};
  }
  virtual void drop_training(Model& /*model*/) const {}

  /// Where it cannot, constants are literal nodes.
  [[nodiscard]] virtual bool holds_initializers(const GraphEntry& graph) const = 0;
  /// Whether a literal node can hold this dtype, at this version of the default domain.
  [[nodiscard]] virtual bool can_be_literal(DType /*dtype*/, std::int64_t /*opset*/) const { return true; }
  /// Raises the version of the format as far as what a rewrite brought into `after` needs.
  virtual void update_header(const Model& before, Model& after, bool has_new_initializers) const = 0;
};

}  // namespace graphlens
