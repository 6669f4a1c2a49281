#pragma once

#include <optional>
#include <vector>

#include "core/passes/rewriter.h"
#include "core/run/ranges.h"
#include "frontends/onnx/passes/layout/min_cut.h"

namespace graphlens::onnx::passes {

/// Which nodes compute in float16: none that is unsafe, each other that multiplies matrices or reads a
/// weight, and the rest so that the fewest values need a Cast.
class Float16Plan {
 public:
  /// Tells the rewriter of each node that it keeps in float32 for its numbers.
  Float16Plan(Rewriter& rewriter, const ValueRanges& ranges, bool keeps_io);

  /// The float32 value that a reader of `value` can read in its place, past Casts that change nothing.
  [[nodiscard]] ValueId source(ValueId value) const { return sources_[value]; }
  /// Whether it is a float32 value of which a float16 form can be made without a Cast from it.
  [[nodiscard]] bool is_flexible(ValueId value) const;

  /// The float16 value that it is cast from, if it is.
  [[nodiscard]] ValueId half_form(ValueId value) const;

  [[nodiscard]] bool reads_half(NodeId node, std::size_t slot) const;
  /// Of a computed value or an input, but not of a flexible one.
  [[nodiscard]] bool is_made_half(ValueId value) const;
  /// Whether it is an input or output of the model whose dtype changes.
  [[nodiscard]] bool is_half_port(ValueId value) const;

  [[nodiscard]] bool is_float32(ValueId value) const;
  [[nodiscard]] bool is_cast(NodeId node) const;

 private:
  /// What a float32 value is computed from.
  enum class Ancestry : std::uint8_t { constants, integers, data };

  [[nodiscard]] bool is_convertible(NodeId node, bool is_output, std::size_t slot) const;
  [[nodiscard]] bool has_half_form(NodeId node) const;
  [[nodiscard]] Ancestry ancestry_of(ValueId value) const;
  void trace_ancestry(NodeId node);
  void trace_variance(NodeId node);
  [[nodiscard]] std::optional<double> magnitude_of(ValueId value) const;
  /// Why the value should not be float16; empty if it may be.
  [[nodiscard]] std::string objection_to(ValueId value) const;
  [[nodiscard]] std::string objection_to(NodeId node) const;
  [[nodiscard]] bool gains_from_half(NodeId node) const;
  /// Nothing for a Cast that takes either dtype at no cost. `vertex` is the reader's own.
  [[nodiscard]] std::optional<MinCut::Vertex> side_of_reader(Use use, MinCut::Vertex vertex) const;
  void place(const std::vector<NodeId>& safe);

  Rewriter* rewriter_;
  const Analysis* analysis_;
  const ValueRanges* ranges_;
  bool keeps_io_;
  IdVector<ValueId, ValueId> sources_;
  IdVector<ValueId, Ancestry> ancestries_;
  /// The squares that a normalization averages, and what it makes of them before it takes the root.
  IdVector<ValueId, bool> is_variance_;
  IdVector<NodeId, bool> is_sound_;
  IdVector<NodeId, bool> is_half_;
  /// Of weights, once they have been read.
  mutable IdVector<ValueId, std::optional<double>> weight_magnitudes_;
};

}  // namespace graphlens::onnx::passes
