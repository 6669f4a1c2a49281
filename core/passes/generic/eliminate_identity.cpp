#include "core/passes/generic/list.h"
#include "core/passes/rewriter.h"

namespace graphlens {
namespace {

bool reads_state(const Rewriter& rewriter, NodeId node) {
  const Index& index = rewriter.index();
  const NodeId source = index[rewriter.input(node, 0)].producer;
  if (!source) return false;
  // An op that updates a variable hands it on.
  const auto is_variable = [&](ValueId value) {
    return value && index[value].producer && index.role(index[value].producer) == NodeRole::variable;
  };
  return is_variable(rewriter.input(node, 0)) ||
         (rewriter.backend().has_effect(index[source]) && is_variable(rewriter.input(source, 0)));
}

void eliminate_identity(Rewriter& rewriter, const PassOptions& /*options*/) {
  for (const NodeId node : rewriter.nodes()) {
    if (!rewriter.backend().is_identity(rewriter.index()[node]) || !rewriter.input(node, 0)) continue;

    if (rewriter.index().has_control_edges(node)) {
      rewriter.skip(node, "it carries a control edge");
    } else if (reads_state(rewriter, node)) {
      rewriter.skip(node, "it takes the value that a variable has when it runs");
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
