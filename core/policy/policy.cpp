#include "core/policy/policy.h"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>

#include "core/analysis/input_shape.h"
#include "core/diagnostics/check.h"
#include "core/policy/target_check.h"

namespace graphlens {
namespace {

bool any_matches(std::span<const std::string> patterns, Name name) {
  if (name.empty()) return false;
  const std::string text(name.text());
  // A name may itself hold brackets or stars, so it always matches its own spelling.
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == text || ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

bool applies(const Override& rule, const Index& index, Code code, const Anchor& at) {
  if (!rule.codes.empty() && !std::ranges::contains(rule.codes, code)) return false;
  if (!at.node) return rule.ops.empty() && (rule.nodes.empty() || any_matches(rule.nodes, at.value));

  const Node& node = index[at.node];
  if (!rule.ops.empty() && !any_matches(rule.ops, node.op)) return false;
  const auto is_listed = [&](Name name) { return any_matches(rule.nodes, name); };
  return rule.nodes.empty() || is_listed(node.name) || std::ranges::any_of(node.outputs, is_listed);
}

const Override* override_for(const Policy& policy, const Index& index, Code code, const Anchor& at) {
  for (const Override& rule : std::views::reverse(policy.overrides)) {
    if (applies(rule, index, code, at)) return &rule;
  }
  return nullptr;
}

}  // namespace

void apply_overrides(const Policy& policy, const Index& index, std::vector<Diagnostic>& diagnostics) {
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : diagnostics) {
    if (const Override* rule = override_for(policy, index, diagnostic.code, diagnostic.at)) {
      if (!rule->severity) continue;
      diagnostic.severity = *rule->severity;
    }
    kept.push_back(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

std::vector<Diagnostic> review(const Analysis& analysis, const Policy& policy, const Task& task) {
  const Index& index = analysis.index();
  std::vector<Diagnostic> diagnostics(analysis.diagnostics().begin(), analysis.diagnostics().end());
  const std::size_t own_count = diagnostics.size();
  check_given_shapes(analysis, diagnostics);
  for (const std::string& message : policy.unused_settings)
    diagnostics.push_back({.code = Code::unused_setting, .severity = Severity::warning, .message = message});
  const bool has_more = diagnostics.size() > own_count;
  if (policy.target) {
    const auto is_ignored = [&](NodeId node) {
      const Override* rule = override_for(policy, index, Code::unsupported_op, at_node(index, node));
      return rule != nullptr && !rule->severity;
    };
    apply_target(analysis, *policy.target, is_ignored, diagnostics, task);
  }
  if (policy.scans_weights) run_checks(CheckStage::weights, {analysis, analysis.index(), task, diagnostics});
  if (!policy.overrides.empty()) apply_overrides(policy, index, diagnostics);
  if (has_more || policy.target || policy.scans_weights) sort_diagnostics(diagnostics);
  return diagnostics;
}

}  // namespace graphlens
