#include "core/policy/leniency.h"

#include <algorithm>

#include "core/diagnostics/quirks.h"

namespace graphlens {
namespace {

bool has_op_at(const Analysis& analysis, const Target& target, const Anchor& at) {
  if (!at.node) return false;
  const Node& node = analysis.index()[at.node];
  return target.has_op(node.domain.text(), node.op.text(), analysis.opset_version(at.node)) ||
         (target.fallback && has_op_at(analysis, *target.fallback, at));
}

bool is_tolerated(const Analysis& analysis, const Target& target, const Diagnostic& diagnostic) {
  if (diagnostic.code == Code::unknown_op && diagnostic.quirk.empty()) {
    return has_op_at(analysis, target, diagnostic.at);
  }
  if (!std::ranges::contains(target.tolerated, diagnostic.quirk)) return false;
  return diagnostic.quirk != quirks::op_outside_opset || has_op_at(analysis, target, diagnostic.at);
}

}  // namespace

Leniency leniency_of(const Analysis& analysis, const Target& target, const Diagnostic& diagnostic) {
  if (diagnostic.quirk == quirks::runtime_op && has_op_at(analysis, target, diagnostic.at))
    return Leniency::no_fault;
  return diagnostic.severity == Severity::error && is_tolerated(analysis, target, diagnostic)
             ? Leniency::tolerated
             : Leniency::none;
}

}  // namespace graphlens
