#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/ir/tensor.h"
#include "core/support/ref_ptr.h"
#include "core/types/type.h"

namespace graphlens {

/// Tensors with more elements carry no contents.
constexpr std::size_t max_carried_elements = 128;
/// Floats matter to shapes only as scales and bounds, and small biases would spoil memoisation.
constexpr std::size_t max_carried_reals = 16;

/// The least and the greatest element of a tensor of positions. The ends are unknown where its elements count
/// up with the sizes in a way that was not followed.
struct ValueRange {
  Dim lowest;
  Dim highest;
  /// Whether some elements are as low and as high as that. If not, the ends only enclose them.
  bool is_reached = true;
  /// Not 0 if each element, in row-major order, is that much more than the one before.
  std::int64_t step = 0;
  /// For tuples of positions along the last axis, the range of each place in the tuple. It may be empty.
  std::vector<ValueRange> columns;

  bool operator==(const ValueRange&) const = default;
};

/// What is known of a value without running the model: its type and, if it is small, its contents.
struct Fact {
  Type type;
  /// Row-major. For integers and booleans, and for floats that were cast from them.
  std::optional<Dims> elements;
  /// Row-major. For floats that are all constants.
  std::optional<std::vector<double>> reals;
  /// For a tensor that is too large to carry its elements, or of open size. Null if it is not known.
  std::shared_ptr<const ValueRange> range;
  /// Set by `share`.
  std::uint64_t hash = 0;

  /// Unknown unless it has exactly one element.
  [[nodiscard]] Dim only_element() const {
    return elements && elements->size() == 1 ? elements->front() : Dim();
  }

  bool operator==(const Fact& other) const;
};

using FactPtr = RefPtr<Fact>;

/// Drops contents that do not fit the shape, or that say nothing.
FactPtr share(Fact fact);
/// The same fact with a type that says more.
FactPtr with_type(const FactPtr& fact, Type type);
const FactPtr& unknown_fact();
/// Whether `fact_of` gives its contents.
bool carries_contents(const Tensor& tensor);
Fact fact_of(const Tensor& tensor);

inline bool same(const FactPtr& a, const FactPtr& b) {
  return a == b || (a && b && a->hash == b->hash && *a == *b);
}

}  // namespace graphlens
