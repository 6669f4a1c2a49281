#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

struct Objection;
struct Target;

/// Changes what becomes of the diagnostics that it matches. An empty list matches everything.
struct Override {
  std::vector<Code> codes;
  /// Globs, for the node's name or an output's; where no node is at fault, for the value's.
  std::vector<std::string> nodes;
  /// Globs, for the node's op.
  std::vector<std::string> ops;
  /// Globs, for the name of a target's rule.
  std::vector<std::string> rules;
  /// Nothing drops the diagnostic.
  std::optional<Severity> severity;

  bool operator==(const Override&) const = default;
};

/// What a user wants of a model beyond its being valid. Equal policies give equal reviews.
struct Policy {
  /// Compared by address.
  std::vector<std::shared_ptr<const Target>> targets;
  bool scans_weights = false;
  /// The last that matches wins.
  std::vector<Override> overrides;
  /// A message for each of the user's settings that applies to nothing.
  std::vector<std::string> unused_settings;

  bool operator==(const Policy&) const = default;
};

/// Drops the diagnostics that the policy ignores, and gives the others its severities.
void apply_overrides(const Policy& policy, const Index& index, std::vector<Diagnostic>& diagnostics);

/// Whether the policy would drop the diagnostic that stands for it.
bool is_ignored(const Policy& policy, const Index& index, const Objection& objection);

/// The diagnostics to show, in the stable order: the analysis's own, the targets' and the weights', as the
/// overrides leave them. Throws `Cancelled`, and `FileChanged` if weights were saved since the model was
/// read.
std::vector<Diagnostic> review(const Analysis& analysis, const Policy& policy, const Task& task = {});

/// What one target does with a model. Ignored diagnostics do not count, and changed severities have no
/// effect.
struct TargetVerdict {
  enum class Outcome : std::uint8_t { takes, changes, refuses, unchecked };

  Outcome outcome = Outcome::takes;
  /// The target's rules and the model's own errors' codes that lead to it, each once. If it takes the model:
  /// the rules that have a remark.
  std::vector<std::string> reasons;
};

struct Review {
  std::vector<Diagnostic> diagnostics;
  /// Parallel to `Policy::targets`.
  std::vector<TargetVerdict> verdicts;
};

/// As `review`.
Review review_with_verdicts(const Analysis& analysis, const Policy& policy, const Task& task);

/// Whether the outcome for this target would be `takes`. It stops at the first refusal.
bool takes_model(const Target& target, const Analysis& analysis, const Policy& policy, const Task& task);

}  // namespace graphlens
