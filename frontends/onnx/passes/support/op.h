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
#include "frontends/onnx/passes/support/array.h"
#include "frontends/onnx/passes/support/near_miss.h"

namespace graphlens::onnx::passes {

using OpNames = std::initializer_list<std::string_view>;

/// A standard op, as a pattern sees it. Patterns step from one to its neighbours in the same graph; a step
/// that leads nowhere gives a null one, which `is` nothing and from which every step leads nowhere.
class Op {
 public:
  Op() = default;
  /// Null unless the node is a standard op whose attributes do not depend on a call.
  Op(Rewriter& rewriter, NodeId node);

  explicit operator bool() const { return static_cast<bool>(id_); }
  [[nodiscard]] bool is(std::string_view op) const { return id_ && node().op == op; }
  [[nodiscard]] bool is(OpNames ops) const;

  [[nodiscard]] Rewriter& rewriter() const { return *rewriter_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] const Node& node() const { return rewriter_->index()[id_]; }
  [[nodiscard]] GraphId graph() const { return rewriter_->index().graph_of(id_); }
  [[nodiscard]] std::int64_t opset() const { return rewriter_->opset_version(id_); }

  // Edges.

  [[nodiscard]] ValueId input(std::size_t slot) const {
    return id_ ? rewriter_->input(id_, slot) : ValueId();
  }
  [[nodiscard]] ValueId output(std::size_t slot = 0) const { return rewriter_->output(id_, slot); }
  [[nodiscard]] Name input_name(std::size_t slot) const { return rewriter_->name_of(input(slot)); }
  /// Of two inputs, the slot of the one that is not `value`.
  [[nodiscard]] std::size_t slot_beside(ValueId value) const { return input(0) == value ? 1 : 0; }
  /// Null if it has been edited in this round, as for `only_reader`.
  [[nodiscard]] Op producer(std::size_t slot) const;
  [[nodiscard]] Op only_reader() const;
  [[nodiscard]] bool is_read_once() const { return rewriter_->index()[output()].reads == 1; }
  /// Whether anything reads an output after the first.
  [[nodiscard]] bool has_other_results() const;

  // What is proven. The first use may cost an analysis.

  [[nodiscard]] const Type& input_type(std::size_t slot) const { return rewriter_->type(input(slot)); }
  [[nodiscard]] const Type& output_type() const { return rewriter_->type(output()); }

  // Attributes.

  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
  [[nodiscard]] float real(std::string_view name, float otherwise) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view otherwise) const;
  [[nodiscard]] Integers integers(std::string_view name) const;

  // Constant inputs.

  [[nodiscard]] const Tensor* constant(std::size_t slot) const {
    return id_ ? rewriter_->constant(input(slot)) : nullptr;
  }
  /// The input, if it is a constant with one element.
  [[nodiscard]] std::optional<double> scalar(std::size_t slot) const;
  /// A list that is an attribute in old opsets and an input in new ones. Empty if it is left out, and nothing
  /// if it is computed.
  [[nodiscard]] std::optional<Integers> list(std::string_view attribute, std::size_t slot) const;
  /// Reads the input. Throws `NearMiss` if it is no constant, naming it by its `role`: "weight".
  [[nodiscard]] Array read(std::size_t slot, std::string_view role) const;

  // Results.

  void skip(std::string reason) const { rewriter_->skip(id_, std::move(reason)); }
  /// A new constant of its graph, named after its output and `role`.
  [[nodiscard]] Name add_constant(std::string_view role, const Array& array) const;

 private:
  [[nodiscard]] Op neighbour(ValueId made) const;

  Rewriter* rewriter_ = nullptr;
  NodeId id_;
};

/// Calls `rewrite` with each of these ops (or each op, if none is named), producers first, unless it has been
/// edited by then. A `NearMiss` becomes a skip.
void for_each_op(Rewriter& rewriter, OpNames ops, const std::function<void(const Op&)>& rewrite);

Tensor tensor_of(Rewriter& rewriter, const Array& array);
/// The axis counted from 0. Throws `NearMiss` if there is no such axis.
std::size_t axis_in(std::int64_t axis, std::size_t rank);
bool provably_same(std::span<const Dim> a, std::span<const Dim> b);
bool provably_same(const Shape& a, const Shape& b);
/// Whether broadcasting `dims` against `shape` is sure to give `shape`.
bool broadcasts_into(std::span<const std::int64_t> dims, const Shape& shape);

}  // namespace graphlens::onnx::passes
