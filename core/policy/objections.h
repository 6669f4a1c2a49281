#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/policy/support.h"
#include "core/policy/target.h"

namespace graphlens {

/// One reason why a target refuses a node, or gets it wrong.
struct Objection {
  /// None for the model's IR version and its imports.
  NodeId node;
  /// Of the target's file, of its converter, or one of those in coded_rule.h.
  std::string rule;
  /// An error if the target refuses, and a warning if it changes the result.
  Severity severity = Severity::error;
  /// If the target's table of ops is the reason.
  std::optional<Obstacle> obstacle;
  /// With an obstacle, it names the op and not the node.
  std::string message;
  std::string help;
  Code code = Code::unsupported_op;
  Anchor at;
};

/// One for each node and reason, in subgraphs and in the functions that are called too. The target must
/// describe the model's format. Nodes that only fall back, and mistakes in rules, are left out. Throws
/// `Cancelled` and `FileChanged`.
std::vector<Objection> objections_of(const Analysis& analysis, const Target& target, const Task& task);

std::vector<Objection> objections_to_versions(const Model& model, const Target& target);

/// By the table of ops and the file's rules. They also tell of the nodes that fall back (as info), and of
/// rules that have a mistake (as `unused-setting`). With `stops_at_refusal`, the first error is the last.
std::vector<Objection> objections_to_nodes(const Analysis& analysis, const Target& target, const Task& task,
                                           bool stops_at_refusal = false);

/// What the target's converter, if it has one, finds in C++.
std::vector<Diagnostic> converter_hazards(const Analysis& analysis, const Target& target, const Task& task);

}  // namespace graphlens
