#include <fmt/format.h>

#include "core/ops/dialect.h"
#include "core/policy/objections.h"
#include "core/retarget/retarget.h"

namespace graphlens {
namespace {

std::string_view op_at(const Analysis& analysis, NodeId node) {
  return node ? analysis.index()[node].op.text() : std::string_view();
}

}  // namespace

std::vector<Complaint> complaints_of(const Analysis& analysis, const RetargetRequest& request) {
  std::vector<Complaint> found;
  for (const auto& target : request.policy.targets) {
    if (!target->describes(analysis.model())) continue;
    for (Objection& objection : objections_of(analysis, *target, request.task)) {
      if (is_ignored(request.policy, analysis.index(), objection)) continue;
      const DType dtype =
          objection.obstacle ? analysis.type(objection.obstacle->value).dtype : DType::unknown;
      found.push_back(
          {.node = objection.node,
           .kind = fmt::format("{} {} {} {}", *target, objection.rule,
                               objection.node ? op_at(analysis, objection.node) : objection.message, dtype),
           .code = objection.code,
           .rule = std::move(objection.rule),
           .message = std::move(objection.message)});
    }
  }
  return found;
}

std::vector<Complaint> errors_of(const Analysis& analysis) {
  std::vector<Complaint> found;
  for (const Diagnostic& fault : analysis.diagnostics()) {
    if (fault.severity != Severity::error) continue;
    found.push_back({.node = fault.at.node,
                     .kind = fmt::format("{} {}", name_of(fault.code), op_at(analysis, fault.at.node)),
                     .code = fault.code,
                     .message = fault.message});
  }
  return found;
}

}  // namespace graphlens
