#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/passes/generic/list.h"
#include "core/passes/needed_part.h"

namespace graphlens {
namespace {

/// What looks dead may be what a mistyped name was meant to reach.
void require_resolved_names(const Index& index, const NeededPart& live) {
  if (index[main_graph].outputs.empty() && index.rules().lists_inputs_and_outputs)
    throw Refusal("the model has no outputs, so all of it would go");
  for (const GraphId graph : index.graphs()) {
    for (std::size_t slot = 0; slot < index[graph].outputs.size(); ++slot) {
      if (index[graph].outputs[slot]) continue;
      throw Refusal(fmt::format("nothing produces the output '{}'", index[graph].graph->outputs[slot]->name),
                    index[graph].owner);
    }
  }
  if (std::ranges::contains(outputs_of(index, main_graph), ValueId()))
    throw Refusal("nothing produces an output of a signature");
  for (const NodeId node : index.nodes()) {
    const auto awaited = index.control_inputs(node);
    const auto lost = std::ranges::find(awaited, NodeId());
    if (lost == awaited.end() || !live.needs(node)) continue;
    const Name name = index[node].details->control_inputs[static_cast<std::size_t>(lost - awaited.begin())];
    if (std::ranges::contains(index[index.graph_of(node)].graph->inputs, name, &Declaration::name)) continue;
    throw Refusal(fmt::format("{} waits for '{}', which no node is", describe(index[node]), name), node);
  }
  for (const Use& use : index.unresolved_inputs()) {
    if (!live.needs(use.node)) continue;
    const Node& node = index[use.node];
    throw Refusal(fmt::format("{} reads '{}', which nothing produces", describe(node), node.inputs[use.slot]),
                  use.node);
  }
}

void drop_unneeded_opsets(Rewriter& rewriter, const NeededPart& live) {
  const Index& index = rewriter.index();
  if (!index.rules().has_opsets || rewriter.has_training()) return;
  std::unordered_set<std::uint32_t> needed;
  for (const NodeId node : index.nodes()) {
    if (live.needs(node)) needed.insert(index[node].domain.id());
  }
  // A model must import something.
  if (needed.empty() && !std::ranges::contains(index.model().opsets, Name(), &OpsetImport::domain)) return;
  for (const OpsetImport& opset : index.model().opsets) {
    if (!opset.domain.empty() && !needed.contains(opset.domain.id())) rewriter.drop_opset(opset.domain);
  }
}

void eliminate_dead(Rewriter& rewriter, const PassOptions& /*options*/) {
  if (!states_outputs(rewriter.index(), main_graph)) {
    rewriter.skip({},
                  "the graph states no outputs, so each result that nothing reads counts as one; 'graphlens "
                  "extract --outputs' keeps only those that you name");
  }
  NeededPart live(rewriter, outputs_of(rewriter.index(), main_graph));
  live.keep_effects();
  require_resolved_names(rewriter.index(), live);
  live.remove_the_rest(rewriter);
  drop_unneeded_opsets(rewriter, live);
}

}  // namespace

Pass eliminate_dead_pass() {
  return {.name = "eliminate-dead",
          .summary = "Remove the nodes, initializers, functions and opsets that no output needs",
          .run = eliminate_dead,
          .repeats = false};
}

}  // namespace graphlens
