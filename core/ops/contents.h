#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/ops/context.h"

/// Moving and combining the contents of small tensors.
namespace graphlens {

using Numbers = std::vector<std::int64_t>;

/// The sizes of a tensor that is small enough to carry contents.
std::optional<Numbers> small_shape(const Shape& shape);

/// As whole numbers, floats included; unknown where they are not known or not whole. Nothing if not small.
std::optional<Dims> elements_of(const Fact& fact);
/// Nothing unless all are constants.
std::optional<std::vector<double>> reals_of(const Fact& fact);
inline bool has_contents(const Fact& fact) { return fact.elements || fact.reals; }

/// For ops that change the shape and keep the elements in order.
void copy_contents(const Fact& from, Fact& to);

/// Fills `to`, whose shape is set, from `from`. `source` maps an index of `to` to the index in `from`.
void move_contents(const Fact& from, Fact& to, const std::function<Numbers(Numbers)>& source);

/// The flat position, in a tensor of shape `from`, of each element of its broadcast to `to`.
std::vector<std::size_t> broadcast_positions(const Numbers& from, const Numbers& to);

// Each is 1, 0 or unknown.
Dim equal(const Dim& a, const Dim& b);
Dim less(const Dim& a, const Dim& b);
/// Rounds towards zero.
Dim truncated_div(const Dim& a, const Dim& b);

/// The value as the dtype holds it; unknown if it might not fit.
Dim fit_to(const Dim& value, DType dtype);
double round_to(double value, DType dtype);

}  // namespace graphlens
