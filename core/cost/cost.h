#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cost/memory.h"
#include "core/cost/weights.h"
#include "core/cost/work.h"

namespace graphlens {

class Backend;
class Pipeline;

enum class Grouping : std::uint8_t { module, op, node };

/// Every weight and every multiply-add is in one group.
struct CostGroup {
  std::string name;
  /// If the group is one node.
  NodeId node;
  WeightTotals weights;
  Amount multiply_adds;
  /// Whether it has a node whose multiply-adds were left out.
  bool is_incomplete = false;
};

/// Where a model's bytes, multiply-adds and memory go. All ids are those of the analysis that it was given.
class Cost {
 public:
  /// Throws `Cancelled`, as do its methods.
  Cost(AnalysisPtr analysis, const CostRules& rules, const Backend& backend, Task task);
  Cost(const Cost&) = delete;
  Cost& operator=(const Cost&) = delete;
  ~Cost();

  [[nodiscard]] const std::vector<WeightCost>& weights() const { return weights_; }
  [[nodiscard]] const Work& work() const { return work_; }
  [[nodiscard]] const CostSymbols& symbols() const { return symbols_; }
  Peak peak();

  /// Modules in the model's order; ops and nodes with the most costly first. `depth` is that of modules.
  [[nodiscard]] std::vector<CostGroup> groups(Grouping grouping, std::optional<std::size_t> depth) const;

 private:
  const Analysis* inlined();
  [[nodiscard]] NodeId origin_of(NodeId inlined_node) const;
  void count_again_inlined();

  AnalysisPtr analysis_;
  const CostRules* rules_;
  const Backend* backend_;
  Task task_;
  CallSites calls_;
  CostSymbols symbols_;
  std::vector<WeightCost> weights_;
  Work work_;
  std::unique_ptr<Pipeline> inlining_;
};

}  // namespace graphlens
