#include "core/ops/evaluate.h"

#include <algorithm>
#include <utility>

#include "core/ops/contents.h"
#include "core/ops/verify.h"

namespace graphlens {

bool has_error(std::span<const Finding> findings) {
  return std::ranges::contains(findings, Severity::error, &Finding::severity);
}

Outcome evaluate(OpContext& op, const Dialect& dialect) {
  verify_and_infer(op, dialect);
  lose_range(op);
  Outcome outcome{.findings = std::move(op.findings()), .remarks = std::move(op.remarks())};
  if (has_error(outcome.findings)) outcome.remarks.requirements.clear();
  outcome.outputs.reserve(op.output_count());
  for (Fact& fact : op.outputs()) {
    // Most ops give their first input's type, and one shared fact compares by address.
    if (fact == op.input(0)) {
      outcome.outputs.push_back(op.shared_input(0));
    } else {
      outcome.outputs.push_back(share(std::move(fact)));
    }
  }
  return outcome;
}

}  // namespace graphlens
