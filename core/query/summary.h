#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/query/weight.h"

namespace graphlens {

class Analysis;

struct ModelSummary {
  /// In the main graph and its subgraphs, as are `ops` and `subgraphs`; functions' bodies are left out.
  std::size_t nodes = 0;
  std::map<std::string, std::size_t, std::less<>> ops;
  std::size_t subgraphs = 0;

  /// Anywhere in the model, each counted once however often it is used.
  std::size_t weights = 0;
  std::uint64_t parameters = 0;
  std::uint64_t weight_bytes = 0;
  /// By bytes; among equals, in file order.
  std::vector<Weight> largest_weights;
};

ModelSummary summarise_model(const Index& index, std::size_t largest_count);
/// Adds the weights of which only the type is known: variables, and literals that the file leaves out.
void count_unstored_weights(const Analysis& analysis, ModelSummary& summary);

}  // namespace graphlens
