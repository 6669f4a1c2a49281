#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/analysis/analysis.h"
#include "core/policy/target.h"

namespace graphlens {

/// Why a target cannot run a node.
struct Obstacle {
  enum class Cause : std::uint8_t { op, opset, dtype, combination };

  Cause cause = Cause::op;
  /// For `dtype` and `combination`: the value at fault.
  ValueId value;
  /// For `dtype`: what would do in its place.
  DTypeSet allowed;
};

/// `kernels` are the target's for the node's op. What is unknown about the node counts in its favour.
std::optional<Obstacle> obstacle_of(const Analysis& analysis, NodeId node, const Target& target,
                                    std::span<const Kernel> kernels);

}  // namespace graphlens
