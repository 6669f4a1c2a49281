#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/ir/model.h"
#include "core/support/task.h"

namespace graphlens {

struct WeightMatch {
  /// The position of the first tensor that it equals; its own if there is none before it.
  std::size_t first = 0;
  /// Whether it is a matrix that equals the transpose of that one.
  bool is_transposed = false;
  /// Whether its data was needed, and is missing.
  bool is_unreadable = false;
};

/// Compares dense tensors bit for bit; one that cannot be read equals no other. It reads the start of those
/// that are alike in dtype and shape, and the rest only where that agrees. No large tensor is held whole.
std::vector<WeightMatch> match_weights(const Model& model, std::span<const Tensor* const> tensors,
                                       const Task& task);

}  // namespace graphlens
