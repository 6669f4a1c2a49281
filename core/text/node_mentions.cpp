#include "core/text/node_mentions.h"

namespace graphlens {

NodeId awaited_at(const Index& index, const Mention& mention) {
  return mention.at.part == Part::control_input ? index.control_inputs(mention.at.node)[mention.at.slot]
                                                : NodeId();
}

NodeId node_named_by(const Index& index, const Mention& mention) {
  if (!index.names_identify_nodes()) return {};
  if (mention.value) return index[mention.value].producer;
  return mention.at.part == Part::node ? mention.at.node : awaited_at(index, mention);
}

std::vector<Anchor> waits_for(const Index& index, NodeId node) {
  std::vector<Anchor> anchors;
  NodeId last;
  for (const NodeId waiting : index.control_outputs(node)) {
    if (waiting == last) continue;
    last = waiting;
    const auto awaited = index.control_inputs(waiting);
    for (std::size_t slot = 0; slot < awaited.size(); ++slot) {
      if (awaited[slot] == node) anchors.push_back(at_node(index, waiting, Part::control_input, slot));
    }
  }
  return anchors;
}

}  // namespace graphlens
