#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/passes/pass.h"
#include "core/passes/rewriter.h"
#include "core/support/near_miss.h"
#include "core/types/array.h"

namespace graphlens {

using OpNames = std::initializer_list<std::string_view>;

/// A node, as a pass sees it: as it was before the round. Patterns step from one to its neighbours in the
/// same graph; a step that leads nowhere gives a null one, which `is` nothing and from which every step leads
/// nowhere.
class Op {
 public:
  Op() = default;
  /// With a draft, it shows that draft's op, inputs and attributes, and `edit` gives the draft.
  Op(Rewriter& rewriter, NodeId node, NodeDraft* draft = nullptr)
      : rewriter_(&rewriter), id_(node), draft_(draft) {}
  /// Null unless the node is a known op of the default domain, whose attributes do not depend on a call.
  static Op standard(Rewriter& rewriter, NodeId node);

  explicit operator bool() const { return static_cast<bool>(id_); }
  [[nodiscard]] std::string_view op_name() const {
    return (draft_ != nullptr ? draft_->op : node().op).text();
  }
  [[nodiscard]] bool is(std::string_view op) const { return id_ && op_name() == op; }
  [[nodiscard]] bool is(OpNames ops) const;

  [[nodiscard]] Rewriter& rewriter() const { return *rewriter_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] const Node& node() const { return rewriter_->index()[id_]; }
  [[nodiscard]] GraphId graph() const { return rewriter_->index().graph_of(id_); }
  /// See `Rewriter::default_opset`.
  [[nodiscard]] std::int64_t opset() const { return rewriter_->default_opset(id_); }

  // Edges.

  [[nodiscard]] std::span<const Name> inputs() const {
    return draft_ != nullptr ? draft_->inputs : node().inputs;
  }
  [[nodiscard]] std::span<const Name> outputs() const {
    return draft_ != nullptr ? draft_->outputs : node().outputs;
  }
  /// Empty for an absent input.
  [[nodiscard]] Name input_name(std::size_t slot) const {
    return slot < inputs().size() ? inputs()[slot] : Name();
  }
  [[nodiscard]] bool has_input(std::size_t slot) const { return !input_name(slot).empty(); }
  /// No id for an absent input, nor for a value that is new in this round.
  [[nodiscard]] ValueId input(std::size_t slot) const;
  [[nodiscard]] ValueId output(std::size_t slot = 0) const { return rewriter_->output(id_, slot); }
  /// Of two inputs, the slot of the one that is not `value`.
  [[nodiscard]] std::size_t slot_beside(ValueId value) const { return input(0) == value ? 1 : 0; }
  /// A standard op. Null if it has been edited in this round, as for `only_reader`.
  [[nodiscard]] Op producer(std::size_t slot) const;
  [[nodiscard]] Op only_reader() const;
  [[nodiscard]] bool is_read_once() const { return rewriter_->index()[output()].reads == 1; }
  /// Whether anything reads an output from that slot on.
  [[nodiscard]] bool has_other_results(std::size_t first = 1) const;

  // What is proven. The first use may cost an analysis.

  [[nodiscard]] const Type& input_type(std::size_t slot) const { return rewriter_->type(input(slot)); }
  [[nodiscard]] const Type& output_type() const { return rewriter_->type(output()); }

  // Attributes. Asking for one that each call of a function sets throws `NearMiss`.

  [[nodiscard]] std::span<const Attribute> attributes() const {
    return draft_ != nullptr ? draft_->attributes : node().attributes;
  }
  [[nodiscard]] const Attribute* attribute(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
  [[nodiscard]] float real(std::string_view name, float otherwise) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view otherwise) const;
  [[nodiscard]] Integers integers(std::string_view name) const;

  // Constant inputs.

  [[nodiscard]] const Tensor* constant(std::size_t slot) const;
  /// The input, if it is a constant with one element.
  [[nodiscard]] std::optional<double> scalar(std::size_t slot) const;
  /// A list that is an attribute in old opsets and an input in new ones. Empty if it is left out, and nothing
  /// if it is computed.
  [[nodiscard]] std::optional<Integers> list(std::string_view attribute, std::size_t slot) const;
  /// Reads the input. Throws `NearMiss` if it is no constant, naming it by its `role`: "weight".
  [[nodiscard]] Array read(std::size_t slot, std::string_view role) const;

  // Results.

  [[nodiscard]] NodeDraft& edit() const { return draft_ != nullptr ? *draft_ : rewriter_->edit(id_); }
  /// Adds a node before this one.
  [[nodiscard]] NodeDraft& add(std::string_view op, std::vector<Name> inputs) const {
    return rewriter_->insert_before(id_, op, std::move(inputs));
  }
  /// A new constant of its graph, named after its output and `role`.
  [[nodiscard]] Name add_constant(std::string_view role, const Array& array) const;
  [[nodiscard]] Name add_scalar(std::string_view role, DType dtype, double value) const {
    return add_constant(role, Array::filled(dtype, {}, value));
  }
  void skip(std::string reason) const { rewriter_->skip(id_, std::move(reason)); }
  /// Calls `rewrite` with this op, unless the task is cancelled. A `NearMiss` becomes a skip.
  void attempt(const std::function<void(const Op&)>& rewrite) const;

 private:
  [[nodiscard]] Op neighbour(ValueId made) const;

  Rewriter* rewriter_ = nullptr;
  NodeId id_;
  NodeDraft* draft_ = nullptr;
};

/// Attempts `rewrite` on each of these standard ops (or on each, if none is named), producers first, unless
/// it has been edited by then.
void for_each_op(Rewriter& rewriter, OpNames ops, const std::function<void(const Op&)>& rewrite);

/// Reads the tensor's data. Throws `NearMiss` if it cannot.
Array array_of(const Model& model, const Tensor& tensor);
Tensor tensor_of(Rewriter& rewriter, const Array& array);
/// The axis counted from 0. Throws `NearMiss` if there is no such axis.
std::size_t axis_in(std::int64_t axis, std::size_t rank);
bool provably_same(std::span<const Dim> a, std::span<const Dim> b);
bool provably_same(const Shape& a, const Shape& b);
/// Whether broadcasting `dims` against `shape` is sure to give `shape`.
bool broadcasts_into(std::span<const std::int64_t> dims, const Shape& shape);

}  // namespace graphlens
