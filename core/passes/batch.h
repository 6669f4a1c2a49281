#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/size_symbols.h"
#include "core/passes/rewriter.h"

namespace graphlens {

/// A change of the batch size, in a model that was traced at one.
struct BatchChange {
  /// At most one for each input.
  std::vector<InputAxisPlace> places;
  std::int64_t traced = 1;
  /// A symbol or a number.
  Dim wanted;
};

/// What `set-input-shapes` can do only in some formats. Their `Backend` implements this too.
class ResizeBackend {
 public:
  virtual ~ResizeBackend() = default;

  /// Makes the model compute for each of the wanted rows what it computed for a traced one, and states the
  /// new types. `traced` is the analysis at the traced batch. Throws `Refusal`.
  virtual void change_batch(Rewriter& rewriter, const Analysis& traced, const BatchChange& change) const = 0;
  /// Drops each empty part of a concatenation whose other sizes do not fit. A runtime passes over such a part
  /// as it runs, but refuses the model if the shapes show it beforehand. Throws `Refusal`.
  virtual void drop_misfitting_parts(Rewriter& rewriter) const = 0;
};

/// `shapes`, but with the batch that the model declares.
std::vector<InputShape> with_declared_batch(Rewriter& rewriter, std::vector<InputShape> shapes);

/// One round of giving the model the batch size that `shapes` have: it makes the change, or simplifies the
/// model for the next round. It edits nothing if there is no such change. Throws `Refusal`.
void change_batch(Rewriter& rewriter, std::span<const InputShape> shapes);

/// Throws a `Refusal` at the first node that `sizes` shows to leave one of the symbols no choice, or to mix
/// rows, once the inputs have these shapes.
void require_free(Rewriter& rewriter, const std::vector<InputShape>& shapes, std::span<const Dim> symbols);

}  // namespace graphlens
