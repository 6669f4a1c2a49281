#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/ir/tensor.h"
#include "core/types/type.h"

namespace graphlens {

/// Tensors with more elements carry no contents.
constexpr std::size_t max_carried_elements = 128;
/// Floats matter to shapes only as scales and bounds, and small biases would spoil memoisation.
constexpr std::size_t max_carried_reals = 16;

/// What is known of a value without running the model: its type and, if it is small, its contents.
struct Fact {
  Type type;
  /// Row-major. For integers and booleans, and for floats that were cast from them.
  std::optional<Dims> elements;
  /// Row-major. For floats that are all constants.
  std::optional<std::vector<double>> reals;
  /// Set by `share`.
  std::uint64_t hash = 0;

  bool operator==(const Fact& other) const;
};

using FactPtr = std::shared_ptr<const Fact>;

/// Drops contents that do not fit the shape, or that say nothing.
FactPtr share(Fact fact);
const FactPtr& unknown_fact();
/// Whether `fact_of` gives its contents.
bool carries_contents(const Tensor& tensor);
Fact fact_of(const Tensor& tensor);

inline bool same(const FactPtr& a, const FactPtr& b) {
  return a == b || (a && b && a->hash == b->hash && *a == *b);
}

}  // namespace graphlens
