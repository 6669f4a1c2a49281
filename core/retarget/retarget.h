#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/policy/policy.h"

/// Rewriting a model into an equal one that targets take.
namespace graphlens {

/// One thing that is held against a node, or against the model's header.
struct Complaint {
  /// None for the header.
  NodeId node;
  /// Equal for the same limit of the same target, on the same op.
  std::string kind;
  Code code = Code::unsupported_op;
  /// Empty for an error that the model has under any target.
  std::string rule;
  std::string message;
  /// Why the rewrites that might have cured it were not made.
  std::vector<std::string> reasons;
};

/// One rewrite, at all the nodes where it cured one kind of complaint.
struct Cure {
  std::string title;
  /// The first of them. Its `node` means nothing any more.
  Complaint complaint;
  std::string node_name;
  /// Empty for a rewrite of the whole model.
  std::string op;
  std::size_t count = 1;
};

struct RetargetRequest {
  /// Its targets. What it ignores is not cured.
  Policy policy;
  Task task;
};

struct Retargeted {
  /// The original itself if nothing was rewritten.
  AnalysisPtr result;
  std::vector<Cure> cures;
  /// What the targets still hold against `result`.
  std::vector<Complaint> uncured;
};

/// What the request's targets refuse or get wrong.
std::vector<Complaint> complaints_of(const Analysis& analysis, const RetargetRequest& request);
/// The errors that the model has under any target.
std::vector<Complaint> errors_of(const Analysis& analysis);

}  // namespace graphlens
