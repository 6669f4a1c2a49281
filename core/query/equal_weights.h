#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/index/index.h"
#include "core/support/task.h"

namespace graphlens {

/// Weights that hold the same bytes, anywhere in a model.
struct EqualWeights {
  struct Copy {
    ValueId value;
    /// Whether it is a matrix with the rows and columns of `first` swapped.
    bool is_transposed = false;
  };

  ValueId first;
  std::vector<Copy> copies;
};

/// Among the dense weights of at least `least_bytes`, in the order of ids. It reads all of a weight only if
/// another of its size starts alike. `unreadable` counts those whose data was needed, and is missing.
/// Throws `Cancelled` and `FileChanged`.
std::vector<EqualWeights> find_equal_weights(const Index& index, std::uint64_t least_bytes, const Task& task,
                                             std::size_t& unreadable);

}  // namespace graphlens
