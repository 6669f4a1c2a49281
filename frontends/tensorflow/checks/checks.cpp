#include "frontends/tensorflow/checks/checks.h"

#include <algorithm>

#include "core/index/order.h"

namespace graphlens::tensorflow {

NodeKinds::NodeKinds(const Analysis& analysis) : kinds_(1), by_node_(analysis.index().nodes().size()) {
  const Index& index = analysis.index();
  std::vector<std::uint32_t> by_name(analysis.model().store.name_count());
  for (const NodeId node : index.nodes()) {
    const Name op = index[node].op;
    std::uint32_t& position = by_name[op.id()];
    if (position == 0) {
      position = static_cast<std::uint32_t>(kinds_.size());
      const OpDef* def = find_op_def(op.text());
      kinds_.push_back(
          {def, flow_of(op.text()), def != nullptr && std::ranges::any_of(def->inputs, &Port::is_reference)});
      has_control_flow_ |= kinds_.back().flow != Flow::none;
    }
    by_node_[node] = position;
  }
}

bool is_shape_fault(const Diagnostic& diagnostic) {
  return diagnostic.at.node &&
         (diagnostic.code == Code::shape_mismatch || diagnostic.code == Code::invalid_shape);
}

void run_checks(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const NodeKinds kinds(analysis);
  drop_faults_of_untaken_functions(analysis, found);
  check_colocations(analysis, found);
  check_references(analysis, kinds, found);
  check_stated_shapes(analysis, kinds, found);
  check_port_spellings(analysis, found);
  if (!kinds.has_control_flow()) return;

  for (const GraphId id : index.graphs()) {
    if (std::ranges::all_of(index[id].nodes, [&](NodeId node) { return kinds[node].flow == Flow::none; }))
      continue;
    const FlowGraph graph{analysis, index, kinds, id, order_nodes(index, id).nodes};
    const std::size_t count = found.size();
    check_back_edges(graph, found);
    // Frames cannot be assigned in a loop that is not closed properly.
    if (std::ranges::contains(std::span(found).subspan(count), Code::cycle, &Diagnostic::code)) continue;
    check_frames(graph, found);
    check_branches(graph, found);
  }
}

}  // namespace graphlens::tensorflow
