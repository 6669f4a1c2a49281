#include "core/policy/target_check.h"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/policy/coded_rule.h"

namespace graphlens {
namespace {

constexpr std::size_t most_nodes_shown = 5;

Diagnostic diagnostic_of(const Objection& objection) {
  return {.code = objection.code,
          .severity = objection.severity,
          .at = objection.at,
          .message = objection.message,
          .help = objection.help,
          .rule = objection.rule};
}

Diagnostic diagnostic_of(const Index& index, std::span<const Objection* const> group) {
  const Objection& first = *group.front();
  Diagnostic diagnostic = diagnostic_of(first);
  if (first.obstacle) {
    diagnostic.message +=
        fmt::format(": {} {} {}", group.size(), group.size() == 1 ? "node," : "nodes, the first being",
                    describe(index[first.node]));
  } else if (group.size() > 1) {
    diagnostic.message += fmt::format(" (the first of {} such nodes)", group.size());
  }
  for (const Objection* other : group.first(std::min(group.size(), most_nodes_shown)).subspan(1))
    diagnostic.related.push_back({other->at, "also " + describe(index[other->node])});
  return diagnostic;
}

std::vector<Diagnostic> grouped_by_reason(const Analysis& analysis, std::span<const Objection> objections) {
  using Reason =
      std::tuple<std::string_view, std::string_view, std::string_view, Code, Severity, std::string_view>;
  std::map<Reason, std::vector<const Objection*>> groups;
  for (const Objection& objection : objections) {
    const Node& node = analysis.index()[objection.node];
    const std::string_view form =
        objection.obstacle ? std::string_view(objection.message) : std::string_view();
    groups[{node.domain.text(), node.op.text(), objection.rule, objection.code, objection.severity, form}]
        .push_back(&objection);
  }
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(groups.size());
  for (const auto& [reason, group] : groups) diagnostics.push_back(diagnostic_of(analysis.index(), group));
  return diagnostics;
}

}  // namespace

std::vector<Diagnostic> target_diagnostics(const Analysis& analysis, const Target& target,
                                           const std::function<bool(const Objection&)>& is_dropped,
                                           const Task& task) {
  std::vector<Diagnostic> diagnostics;
  for (const Objection& objection : objections_to_versions(analysis.model(), target))
    diagnostics.push_back(diagnostic_of(objection));
  std::vector<Objection> objections = objections_to_nodes(analysis, target, task);
  std::erase_if(objections, is_dropped);
  diagnostics.append_range(grouped_by_reason(analysis, objections));
  diagnostics.append_range(converter_hazards(analysis, target, task));
  return diagnostics;
}

Diagnostic not_checked(const Analysis& analysis, const Target& target) {
  return {
      .code = Code::unsupported_op,
      .severity = Severity::warning,
      .message = fmt::format("the target {} describes {} models, so this {} model was not checked against it",
                             target.name, target.model_format, analysis.model().dialect->name()),
      .rule = std::string(rules::model_format)};
}

std::vector<Diagnostic> unsupported_ops(const Analysis& analysis, const Target& target, const Task& task) {
  std::vector<Diagnostic> found = grouped_by_reason(analysis, objections_to_nodes(analysis, target, task));
  sort_diagnostics(found);
  return found;
}

}  // namespace graphlens
