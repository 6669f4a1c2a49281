#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/ops/shapes.h"

/// The one constant evaluator. Rules say through it how elements move and combine. In an analysis it follows
/// small tensors, whose elements may be expressions or unknown; while folding, tensors of any size.
namespace graphlens {

/// What is known of one element.
struct KnownElement {
  /// Unknown unless it is an integer, an expression in sizes, or a fraction of one.
  Dim whole;
  std::optional<double> real;
};

using Elements = std::vector<KnownElement>;

/// The sizes of a tensor that is small enough to carry contents.
std::optional<Numbers> small_shape(const Shape& shape);
inline bool has_contents(const Fact& fact) { return fact.elements || fact.reals; }
/// As whole numbers, floats included; unknown where they are not known or not whole. Nothing if not small.
std::optional<Dims> elements_of(const Fact& fact);
/// Nothing unless all are constants.
std::optional<std::vector<double>> reals_of(const Fact& fact);
/// The value as the dtype holds it; unknown if it might not fit.
Dim fit_to(const Dim& value, DType dtype);

/// `count` inputs, from `first` on.
struct Inputs {
  std::size_t first = 0;
  std::size_t count = 1;
};

/// The output's sizes, if its elements are to be computed from these inputs; `read` then works on each.
std::optional<Numbers> sizes_to_compute(const OpContext& op, const Fact& output, Inputs from);
/// Only for an input that `sizes_to_compute` has let pass.
Numbers sizes_of(const OpContext& op, std::size_t slot);
Elements read(const OpContext& op, std::size_t slot);
/// Broadcast to these sizes.
Elements read(const OpContext& op, std::size_t slot, const Numbers& sizes);
/// Of a small tensor.
Elements read(const Fact& fact);
/// Converts them to the output's dtype, as a cast does. `are_computed` is false if they only moved.
void write(OpContext& op, std::size_t output, const Elements& elements, bool are_computed = true);

/// Fills an output, whose shape is set. Given its sizes, `positions` says where each element comes from,
/// counting through the inputs one after the other; -1 gives a zero.
void move_contents(OpContext& op, std::size_t output, Inputs from,
                   const std::function<Numbers(const Numbers&)>& positions);
/// For ops that change the shape of input `from`, and keep its elements in order.
void copy_contents(OpContext& op, std::size_t output = 0, std::size_t from = 0);

/// Nothing if nothing is known of its least and greatest element.
std::optional<ValueRange> range_of(const Fact& fact);
void set_range(Fact& fact, const std::optional<ValueRange>& range);
/// The range of the same elements in another order or, if not `keeps_all`, of some of them.
std::optional<ValueRange> rearranged(std::optional<ValueRange> range, bool keeps_all = true);
/// Where a rule left no range, marks positions that the node computed from others as not followed.
void lose_range(OpContext& op);
/// A loop's state at any iteration. An integer that started as a known one is a counter, and is not followed.
FactPtr carried_on(const Fact& before, Fact state);

}  // namespace graphlens
