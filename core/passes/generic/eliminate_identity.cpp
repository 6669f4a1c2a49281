#include "core/passes/generic/list.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

void eliminate_identity(Rewriter& rewriter, const PassOptions& /*options*/) {
  for (const NodeId node : rewriter.nodes()) {
    if (!rewriter.backend().is_identity(rewriter.index()[node]) || !rewriter.input(node, 0)) continue;

    if (rewriter.has_control_edges(node)) {
      rewriter.skip(node, "it carries a control edge");
    } else if (const auto done = rewriter.forward(rewriter.output(node), rewriter.input(node, 0))) {
      rewriter.remove(node);
    } else {
      rewriter.skip(node, done.error());
    }
  }
}

}  // namespace

Pass eliminate_identity_pass() {
  return {.name = "eliminate-identity",
          .summary = "Remove nodes that pass their input on unchanged",
          .run = eliminate_identity};
}

}  // namespace graphlens
