#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/analysis.h"

namespace graphlens {

/// What a node multiplies.
enum class Precision : std::uint8_t {
  unquantized,
  /// A quantized weight, by floats.
  quantized_weights,
  /// Both factors are quantized.
  quantized,
};

/// How a node runs its subgraphs and the functions that it names.
enum class ControlKind : std::uint8_t { unknown, branches, loop };

/// What counting needs to know of a format's ops, beyond their multiply-adds. This class goes by what the
/// formats have in common.
class CostRules {
 public:
  virtual ~CostRules() = default;

  [[nodiscard]] virtual ControlKind control_kind(const Node& node) const;
  /// How often one run of the node runs this graph of its own. Unknown if that depends on data.
  [[nodiscard]] virtual Dim runs(const Analysis& analysis, NodeId node, GraphId graph) const;
  /// If the node reads this input as part of a weight that is stored in quantized blocks: how many parameters
  /// its `elements` stand for. Scales and zero points stand for none.
  [[nodiscard]] virtual std::optional<std::uint64_t> packed_parameters(const Index& index, Use use,
                                                                       std::uint64_t elements) const;
  /// Of a node that does multiply-adds.
  [[nodiscard]] virtual Precision precision(const Analysis& analysis, NodeId node) const;
};

const CostRules& common_cost_rules();

}  // namespace graphlens
