#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "frontends/onnx/passes/batch/rows.h"

namespace graphlens::onnx::passes {

/// A value of the rewritten model.
struct Operand {
  Name name;
  /// As traced.
  Dims dims;
  /// Nothing if all rows share it.
  std::optional<Rows> rows;
};

/// Adds the nodes that compute sizes from the new batch, and that move or repeat rows.
class RowMover {
 public:
  /// Adds a node at the place that the rewrite has come to.
  using AddNode = std::function<NodeDraft&(std::string_view op, std::vector<Name> inputs)>;

  /// An axis from which a size can be read at run time.
  struct SizeSource {
    Dim size;
    Name value;
    std::int64_t axis = 0;
    /// A list of that one size, once it has been read.
    Name read;
  };

  RowMover(Rewriter& rewriter, const Traced& traced) : rewriter_(&rewriter), traced_(&traced) {}

  AddNode add;
  /// Those in scope.
  std::vector<SizeSource> sources;

  /// Its sizes may be read from now on.
  void note(const Operand& value);
  [[nodiscard]] Dims new_dims(const Operand& value) const { return traced_->resized(value.dims, value.rows); }

  /// A list that holds these sizes at run time.
  Name sizes(const Dims& dims);
  /// For a Reshape without `allowzero`. It is a constant where 0 and -1 can say it.
  Name target(const Dims& from, Dims to);
  Name reshape(Name value, const Dims& from, const Dims& to);

  /// For a traced batch of 1. `dims` are the value's, maybe with more axes of size 1 in front.
  Operand move(const Operand& value, const Dims& dims, const Rows& to);
  /// Of a value whose rows are equal: one of them, for all to share.
  Operand first_row(const Operand& value, const Rows& rows);
  /// Repeats a shared value for each row, or a row's one position, until the axis has `size` as traced.
  Operand repeat(const Operand& value, const Rows& to, const Dim& size);

  /// Each element of `indices` that counts within a row is made to count from the start of the batch. Their
  /// rows come first. `extents` has a row's size for each place of a tuple; the rows lie in that at `place`.
  Name offset_indices(const Operand& indices, const Dims& extents, std::size_t place);

 private:
  Name list(const Integers& values);
  /// Divides `dim` by sizes that can be read, until it is a number or none is left that divides it.
  std::vector<SizeSource*> take_factors(Dim& dim);
  Name size(const Dim& dim);
  Name read(SizeSource& source);

  Rewriter* rewriter_;
  const Traced* traced_;
  std::map<Integers, Name> lists_;
};

/// Whether `check` would take such a target for one that has kept a traced batch.
bool looks_traced(const Dims& from, const Dims& target, const Dims& to);

}  // namespace graphlens::onnx::passes
