#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

struct Target;

/// Changes what becomes of the diagnostics that it matches. An empty list matches everything.
struct Override {
  std::vector<Code> codes;
  /// Globs, for the node's name or an output's; where no node is at fault, for the value's.
  std::vector<std::string> nodes;
  /// Globs, for the node's op.
  std::vector<std::string> ops;
  /// Nothing drops the diagnostic.
  std::optional<Severity> severity;

  bool operator==(const Override&) const = default;
};

/// What a user wants of a model beyond its being valid. Equal policies give equal reviews.
struct Policy {
  /// May be null. Compared by address.
  std::shared_ptr<const Target> target;
  bool scans_weights = false;
  /// The last that matches wins.
  std::vector<Override> overrides;
  /// A message for each of the user's settings that applies to nothing.
  std::vector<std::string> unused_settings;

  bool operator==(const Policy&) const = default;
};

/// Drops the diagnostics that the policy ignores, and gives the others its severities.
void apply_overrides(const Policy& policy, const Index& index, std::vector<Diagnostic>& diagnostics);

/// The diagnostics to show, in the stable order: the analysis's own, the target's and the weights', as the
/// overrides leave them. Throws `Cancelled`, and `FileChanged` if weights were saved since the model was
/// read.
std::vector<Diagnostic> review(const Analysis& analysis, const Policy& policy, const Task& task = {});

}  // namespace graphlens
