#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "frontends/onnx/passes/support/op.h"

namespace graphlens::onnx::passes {

/// One node on its way to another opset. It shows the node as the adapters so far have left it, and the node
/// stays the same record until one of them edits it. What cannot be converted throws `NearMiss`.
class Conversion {
 public:
  Conversion(Rewriter& rewriter, NodeId node, std::int64_t target)
      : rewriter_(&rewriter), node_(node), target_(target) {}

  [[nodiscard]] std::int64_t target() const { return target_; }
  [[nodiscard]] std::string_view op() const { return (draft_ != nullptr ? draft_->op : record().op).text(); }
  [[nodiscard]] std::span<const Name> inputs() const {
    return draft_ != nullptr ? draft_->inputs : record().inputs;
  }
  [[nodiscard]] std::span<const Name> outputs() const {
    return draft_ != nullptr ? draft_->outputs : record().outputs;
  }
  [[nodiscard]] std::span<const Attribute> attributes() const {
    return draft_ != nullptr ? draft_->attributes : record().attributes;
  }
  /// Whether it started as that op.
  [[nodiscard]] bool was(std::string_view op) const { return record().op == op; }
  [[nodiscard]] bool has_input(std::size_t slot) const {
    return slot < inputs().size() && !inputs()[slot].empty();
  }
  [[nodiscard]] bool is_output_read(std::size_t slot) const;

  /// Null if it is absent. Throws if a call decides it.
  [[nodiscard]] const Attribute* attribute(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view otherwise) const;

  /// Unknown for an input that an adapter has made.
  [[nodiscard]] const Type& input_type(std::size_t slot) const {
    return rewriter_->type(value_named(inputs()[slot]));
  }
  [[nodiscard]] const Type& output_type() const { return rewriter_->type(rewriter_->output(node_)); }
  // Each throws if it is not known.
  [[nodiscard]] std::size_t rank(std::size_t slot) const;
  [[nodiscard]] DType dtype(std::size_t slot) const;
  [[nodiscard]] Array read(std::size_t slot) const;
  /// What a Constant yields, or null.
  [[nodiscard]] const Tensor* literal() const { return rewriter_->constant(rewriter_->output(node_)); }

  NodeDraft& edit();
  Name add_constant(std::string_view role, const Array& array);
  /// Adds a node before this one. It must be written for the target opset.
  NodeDraft& add(std::string_view op, std::vector<Name> inputs);
  /// Makes this node a new op in the target opset, which takes the old one's result and then `others`.
  NodeDraft& follow_with(std::string_view op, std::vector<Name> others);
  /// Makes this node another op, written for the target opset.
  NodeDraft& become(std::string_view op, std::vector<Name> inputs);
  /// Whether it has been written anew for the target opset, so that no more adapters apply.
  [[nodiscard]] bool is_finished() const { return is_finished_; }

  void set_input(std::size_t slot, Name name);
  /// Each does nothing if its source is absent. Floats take the dtype of the first input, if `is_operand`.
  void attribute_to_input(std::string_view name, std::size_t slot, bool is_operand = false);
  /// Throws unless it is the last input.
  void input_to_attribute(std::size_t slot, std::string_view name, AttributeType type);

 private:
  [[nodiscard]] const Node& record() const { return rewriter_->index()[node_]; }
  [[nodiscard]] ValueId value_named(Name name) const;

  Rewriter* rewriter_;
  NodeId node_;
  std::int64_t target_;
  NodeDraft* draft_ = nullptr;
  /// What the adapters have added, for later ones to read.
  std::vector<std::pair<Name, Array>> constants_;
  bool is_finished_ = false;
};

}  // namespace graphlens::onnx::passes
