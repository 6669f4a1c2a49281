#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "frontends/targets/mindspore_lite/hazard_rules.h"
#include "frontends/targets/mindspore_lite/hazards.h"
#include "frontends/targets/mindspore_lite/nodes.h"

namespace graphlens::onnx::lite {

/// One search for hazards: the model as the converter sees it, and what has been found.
class Survey {
 public:
  Survey(const Analysis& analysis, Modes modes);

  [[nodiscard]] const Analysis& analysis() const { return *analysis_; }
  [[nodiscard]] const Index& index() const { return analysis_->index(); }
  [[nodiscard]] Modes modes() const { return modes_; }

  /// Those that are imported.
  [[nodiscard]] const std::vector<GraphId>& graphs() const { return graphs_; }
  /// Their nodes, but for those that have an error already.
  [[nodiscard]] const std::vector<NodeId>& nodes() const { return nodes_; }
  /// Every node is parsed, but only those that an output needs are adjusted.
  [[nodiscard]] bool is_needed(NodeId node) const { return is_needed_[node]; }

  /// Of the model.
  [[nodiscard]] bool is_output(ValueId value) const { return is_output_[value]; }

  [[nodiscard]] ValueId input(NodeId node, std::size_t slot) const;
  /// The initializer or Constant of the node's own graph, where a parser looks. Else null.
  [[nodiscard]] const Tensor* own_constant(NodeId node, std::size_t slot) const;
  /// That, or an outer initializer. An outer Constant arrives as a computed value.
  [[nodiscard]] const Tensor* constant(NodeId node, std::size_t slot) const;

  // `what` ends a sentence that starts with the node. A pass finds a hazard again on the rewritten model,
  // where it must read the same: so `what` names no value that a pass renames.
  Diagnostic& refuses(NodeId node, const CodedRule& rule, std::string_view what);
  Diagnostic& changes(NodeId node, const CodedRule& rule, std::string_view what);
  Diagnostic& add(Severity severity, const Anchor& at, const CodedRule& rule, std::string message);

  std::vector<Diagnostic> take() { return std::move(found_); }

 private:
  const Analysis* analysis_;
  Modes modes_;
  std::vector<GraphId> graphs_;
  std::vector<NodeId> nodes_;
  IdVector<NodeId, bool> is_needed_;
  IdVector<ValueId, bool> is_output_;
  std::vector<Diagnostic> found_;
};

/// Looks at each node of these ops.
struct OpHazard {
  Stage stage;
  /// Parted by spaces.
  std::string_view ops;
  void (*look)(Survey& survey, NodeId node);
};

std::span<const OpHazard> op_hazards();

void survey_quantize(Survey& survey, NodeId node);
void survey_dequantize(Survey& survey, NodeId node);

}  // namespace graphlens::onnx::lite
