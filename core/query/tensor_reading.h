#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/ir/model.h"
#include "core/support/task.h"
#include "core/text/literals.h"

namespace graphlens {

/// Of all the elements; of complex ones, of their magnitudes.
struct TensorStatistics {
  /// Of the finite elements; nothing if there are none. Integers stay exact.
  std::optional<Element> min;
  std::optional<Element> max;
  std::optional<double> mean;
  /// That of the population, as in NumPy.
  std::optional<double> deviation;
  std::uint64_t zeros = 0;
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
};

struct TensorReading {
  /// Row-major. A sparse tensor reads as the dense one that it stands for.
  std::vector<Element> values;
  /// Nothing for strings.
  std::optional<TensorStatistics> statistics;
};

/// Streams the whole tensor, and keeps up to `limit` elements from `offset` on.
/// Throws `IoError` if the data is missing or broken, `FileChanged` and `Cancelled`.
TensorReading read_tensor(const Model& model, const Tensor& tensor, std::uint64_t offset, std::uint64_t limit,
                          const Task& task = {});

}  // namespace graphlens
