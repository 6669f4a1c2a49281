#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/index/ids.h"

namespace graphlens::view {

/// An amount for each node, by which the picture is coloured.
struct Heat {
  enum class Measure : std::uint8_t { weight_bytes, multiply_adds, error };

  Measure measure = Measure::weight_bytes;
  std::map<NodeId, double> amounts;
  /// What a share is taken of: the model's total, or the largest error.
  double whole = 0;

  /// Costs add up. A group's error is the largest in it.
  [[nodiscard]] double combined(double a, double b) const;
  [[nodiscard]] double share_of(double amount) const { return whole > 0 ? amount / whole : 0; }
  /// "1.2 MiB", "3.4 G", "0.013"
  [[nodiscard]] std::string amount_text(double amount) const;
  /// With a cost's share: "1.2 MiB · 8%"
  [[nodiscard]] std::string text(double amount) const;
};

}  // namespace graphlens::view
