#include "core/policy/policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "core/analysis/input_shape.h"
#include "core/diagnostics/check.h"
#include "core/ops/dialect.h"
#include "core/policy/leniency.h"
#include "core/policy/target_check.h"

#include "core/support/glob.h"

namespace graphlens {
namespace {

bool any_matches(std::span<const std::string> patterns, std::string_view name) {
  if (name.empty()) return false;
  const std::string text(name);
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches_glob(pattern, text); });
}

/// `Fault` is a `Diagnostic` or an `Objection`.
template <class Fault>
bool applies(const Override& setting, const Index& index, const Fault& fault) {
  if (!setting.codes.empty() && !std::ranges::contains(setting.codes, fault.code)) return false;
  if (!setting.rules.empty() && !any_matches(setting.rules, fault.rule)) return false;
  const auto is_listed = [&](Name name) { return any_matches(setting.nodes, name.text()); };
  if (!fault.at.node) return setting.ops.empty() && (setting.nodes.empty() || is_listed(fault.at.value));

  const Node& node = index[fault.at.node];
  if (!setting.ops.empty() && !any_matches(setting.ops, node.op.text())) return false;
  return setting.nodes.empty() || is_listed(node.name) || std::ranges::any_of(node.outputs, is_listed);
}

template <class Fault>
const Override* override_for(const Policy& policy, const Index& index, const Fault& fault) {
  for (const Override& setting : std::views::reverse(policy.overrides)) {
    if (applies(setting, index, fault)) return &setting;
  }
  return nullptr;
}

/// Tells the faults that the policy drops.
auto ignored_by(const Policy& policy, const Index& index) {
  return [&](const auto& fault) {
    const Override* setting = override_for(policy, index, fault);
    return setting != nullptr && !setting->severity;
  };
}

template <class Fault>
TargetVerdict::Outcome outcome_of(const Fault& fault) {
  if (fault.code == Code::unused_setting && !fault.rule.empty()) return TargetVerdict::Outcome::unchecked;
  if (fault.severity == Severity::error) return TargetVerdict::Outcome::refuses;
  const bool changes = fault.severity == Severity::warning && fault.code == Code::converter_hazard;
  return changes ? TargetVerdict::Outcome::changes : TargetVerdict::Outcome::takes;
}

/// A refusal stands, whatever else could not be checked.
int priority_of(TargetVerdict::Outcome outcome) {
  return outcome == TargetVerdict::Outcome::refuses ? std::numeric_limits<int>::max()
                                                    : std::to_underlying(outcome);
}

/// `own` are the model's diagnostics, and `found` the target's.
TargetVerdict verdict_of(const Analysis& analysis, const Policy& policy, const Target& target,
                         std::span<const Diagnostic> own, std::span<const Diagnostic> found) {
  TargetVerdict verdict;
  const auto weigh = [&](const Diagnostic& fault) {
    const TargetVerdict::Outcome outcome = outcome_of(fault);
    const bool is_irrelevant = outcome == TargetVerdict::Outcome::takes && fault.rule.empty();
    if (is_irrelevant || priority_of(outcome) < priority_of(verdict.outcome) ||
        ignored_by(policy, analysis.index())(fault))
      return;
    if (outcome != verdict.outcome) verdict = {.outcome = outcome};
    const std::string_view reason = fault.rule.empty() ? name_of(fault.code) : std::string_view(fault.rule);
    if (!std::ranges::contains(verdict.reasons, reason)) verdict.reasons.emplace_back(reason);
  };
  for (const Diagnostic& fault : own) {
    if (leniency_of(analysis, target, fault) == Leniency::none) weigh(fault);
  }
  std::ranges::for_each(found, weigh);
  return verdict;
}

/// A fault is softened only as far as every target puts up with it.
void soften(const Analysis& analysis, std::span<const Target* const> targets,
            std::vector<Diagnostic>& diagnostics) {
  if (targets.empty()) return;
  const auto leniency = [&](const Diagnostic& fault) {
    Leniency least = Leniency::no_fault;
    for (const Target* target : targets) least = std::min(least, leniency_of(analysis, *target, fault));
    return least;
  };
  std::vector<std::string_view> names;
  for (const Target* target : targets) {
    if (!std::ranges::contains(names, target->name)) names.emplace_back(target->name);
  }
  std::erase_if(diagnostics, [&](const Diagnostic& fault) { return leniency(fault) == Leniency::no_fault; });
  for (Diagnostic& fault : diagnostics) {
    if (leniency(fault) != Leniency::tolerated) continue;
    fault.severity = Severity::warning;
    fault.message +=
        fmt::format(" ({} accept{} this)", fmt::join(names, " and "), names.size() == 1 ? "s" : "");
  }
}

std::vector<TargetVerdict> apply_targets(const Analysis& analysis, const Policy& policy,
                                         std::vector<Diagnostic>& diagnostics, const Task& task) {
  std::vector<TargetVerdict> verdicts;
  std::vector<const Target*> judges;
  std::vector<Diagnostic> added;
  // Two versions of a converter may find a hazard in the same words.
  std::set<std::tuple<NodeId, Severity, std::string>> said;
  for (const TargetPtr& target : policy.targets) {
    if (!target->describes(analysis.model())) {
      added.push_back(not_checked(analysis, *target));
      verdicts.push_back({TargetVerdict::Outcome::unchecked, {added.back().rule}});
      continue;
    }
    judges.push_back(target.get());
    auto found = target_diagnostics(analysis, *target, ignored_by(policy, analysis.index()), task);
    verdicts.push_back(verdict_of(analysis, policy, *target, diagnostics, found));
    for (Diagnostic& fault : found) {
      const bool is_new = said.emplace(fault.at.node, fault.severity, fault.message).second;
      if (is_new || judges.size() == 1) added.push_back(std::move(fault));
    }
  }
  soften(analysis, judges, diagnostics);
  diagnostics.append_range(std::views::as_rvalue(added));
  return verdicts;
}

}  // namespace

void apply_overrides(const Policy& policy, const Index& index, std::vector<Diagnostic>& diagnostics) {
  std::vector<Diagnostic> kept;
  for (Diagnostic& diagnostic : diagnostics) {
    if (const Override* setting = override_for(policy, index, diagnostic)) {
      if (!setting->severity) continue;
      diagnostic.severity = *setting->severity;
    }
    kept.push_back(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

bool is_ignored(const Policy& policy, const Index& index, const Objection& objection) {
  return ignored_by(policy, index)(objection);
}

Review review_with_verdicts(const Analysis& analysis, const Policy& policy, const Task& task) {
  const Index& index = analysis.index();
  std::vector<Diagnostic> diagnostics(analysis.diagnostics().begin(), analysis.diagnostics().end());
  const std::size_t own_count = diagnostics.size();
  check_given_shapes(analysis, diagnostics);
  for (const std::string& message : policy.unused_settings)
    diagnostics.push_back({.code = Code::unused_setting, .severity = Severity::warning, .message = message});
  const bool has_more = diagnostics.size() > own_count;
  std::vector<TargetVerdict> verdicts = apply_targets(analysis, policy, diagnostics, task);
  if (policy.scans_weights) run_checks(CheckStage::weights, {analysis, analysis.index(), task, diagnostics});
  if (!policy.overrides.empty()) apply_overrides(policy, index, diagnostics);
  if (has_more || !verdicts.empty() || policy.scans_weights) sort_diagnostics(diagnostics);
  return {std::move(diagnostics), std::move(verdicts)};
}

std::vector<Diagnostic> review(const Analysis& analysis, const Policy& policy, const Task& task) {
  return review_with_verdicts(analysis, policy, task).diagnostics;
}

bool takes_model(const Target& target, const Analysis& analysis, const Policy& policy, const Task& task) {
  const auto counts = [&](const auto& fault) {
    return outcome_of(fault) != TargetVerdict::Outcome::takes && !ignored_by(policy, analysis.index())(fault);
  };
  const auto is_held_against = [&](const Diagnostic& fault) {
    return counts(fault) && leniency_of(analysis, target, fault) == Leniency::none;
  };
  if (!target.describes(analysis.model()) ||
      std::ranges::any_of(objections_to_versions(analysis.model(), target), counts))
    return false;
  std::vector<Diagnostic> of_shapes;
  check_given_shapes(analysis, of_shapes);
  return std::ranges::none_of(analysis.diagnostics(), is_held_against) &&
         std::ranges::none_of(of_shapes, is_held_against) &&
         std::ranges::none_of(objections_to_nodes(analysis, target, task, policy.overrides.empty()),
                              counts) &&
         std::ranges::none_of(converter_hazards(analysis, target, task), counts);
}

}  // namespace graphlens
