#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/analysis/sizes.h"
#include "core/passes/batch.h"
#include "core/passes/op.h"

namespace graphlens::onnx::passes {

/// Where the rows of the batch lie in a value. The axis reads as `[outer, batch, inner]`, flattened: the
/// batch may be merged with heads or windows, on either side.
struct Rows {
  std::size_t axis = 0;
  Dim outer = 1;
  /// A batch of 1 leaves no trace in a Reshape, so it could as well lie elsewhere, and may be moved.
  bool is_guess = false;

  [[nodiscard]] bool lies_as(const Rows& other) const { return axis == other.axis && outer == other.outer; }
};

/// The model at the batch size that it was traced at. What is not known throws `NearMiss`.
class Traced {
 public:
  Traced(const Analysis& analysis, const BatchChange& change) : analysis_(&analysis), change_(&change) {}

  [[nodiscard]] std::int64_t batch() const { return change_->traced; }
  [[nodiscard]] const Dim& new_batch() const { return change_->wanted; }
  /// Each open size of an input has a symbol.
  [[nodiscard]] const Fact& fact(ValueId value) const { return analysis_->sizes().fact(value); }
  /// Of a tensor, or of a sequence's elements. Null if the rank is unknown.
  [[nodiscard]] const Dims* find_dims(ValueId value) const;
  [[nodiscard]] const Dims& dims(ValueId value) const;
  [[nodiscard]] const Dims& elements(ValueId value) const;
  /// As `Op::list`, but it may be computed.
  [[nodiscard]] Integers list(const Op& op, std::string_view attribute, std::size_t slot) const;

  /// What one row has of the axis.
  [[nodiscard]] Dim per_row(const Dim& size) const { return exact_div(size, batch()); }
  /// The dims at the new batch size.
  [[nodiscard]] Dims resized(Dims dims, const std::optional<Rows>& rows) const;
  /// Each place that the rows can have once `from` is reshaped to `to`, the likeliest first. There are
  /// several only for a batch of 1.
  [[nodiscard]] std::vector<Rows> after_reshape(const Dims& from, const Rows& rows, const Dims& to) const;

 private:
  const Analysis* analysis_;
  const BatchChange* change_;
};

/// What the axes before the rows hold together, with the part of their own that comes first.
Dim elements_before(const Dims& dims, const Rows& rows);

}  // namespace graphlens::onnx::passes
