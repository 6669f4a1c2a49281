#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cost/dataflow.h"
#include "core/cost/rules.h"

namespace graphlens {

/// An initializer, a literal or a variable.
struct WeightCost {
  ValueId value;
  /// As it is stored.
  DType dtype = DType::unknown;
  std::vector<std::int64_t> dims;
  std::uint64_t parameters = 0;
  std::uint64_t bytes = 0;
};

/// Dims are not yet trusted, so sums may be absurd; they do not wrap.
struct WeightTotals {
  std::size_t weights = 0;
  std::uint64_t parameters = 0;
  std::uint64_t bytes = 0;

  void add(const WeightCost& weight);
};

/// Anywhere in the model, each once however often it is read.
std::vector<WeightCost> list_weights(const Analysis& analysis, const CostRules& rules);

WeightTotals total_of(std::span<const WeightCost> weights);

/// By bytes; among equals, in file order.
std::vector<const WeightCost*> largest_of(std::span<const WeightCost> weights, std::size_t count);

/// The node that is charged for each weight: the first that applies it to data, past those that only cast,
/// transpose or dequantize it. None if no node reads it.
std::vector<NodeId> find_weight_owners(const Analysis& analysis, const CallSites& calls,
                                       std::span<const WeightCost> weights);

}  // namespace graphlens
