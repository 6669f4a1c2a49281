#include <fmt/format.h>

#include "core/index/labels.h"
#include "core/passes/generic/list.h"
#include "core/passes/liveness.h"

namespace graphlens {
namespace {

/// What looks dead may be what a mistyped name was meant to reach.
void require_resolved_names(const Index& index, const Liveness& live) {
  if (index[main_graph].outputs.empty()) throw Refusal("the model has no outputs, so all of it would go");
  for (const GraphId graph : index.graphs()) {
    for (std::size_t slot = 0; slot < index[graph].outputs.size(); ++slot) {
      if (index[graph].outputs[slot]) continue;
      throw Refusal(fmt::format("nothing produces the output '{}'", index[graph].graph->outputs[slot]->name),
                    index[graph].owner);
    }
  }
  for (const Use& use : index.unresolved_inputs()) {
    if (!live.needs(use.node)) continue;
    const Node& node = index[use.node];
    throw Refusal(fmt::format("{} reads '{}', which nothing produces", describe(node), node.inputs[use.slot]),
                  use.node);
  }
}

void eliminate_dead(Rewriter& rewriter, const PassOptions& /*options*/) {
  Liveness live(rewriter, rewriter.index()[main_graph].outputs);
  live.keep_effects();
  require_resolved_names(rewriter.index(), live);
  live.remove_the_rest(rewriter);
}

}  // namespace

Pass eliminate_dead_pass() {
  return {.name = "eliminate-dead",
          .summary = "Remove the nodes, initializers and functions that no output needs",
          .run = eliminate_dead,
          .repeats = false};
}

}  // namespace graphlens
