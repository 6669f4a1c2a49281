#include "core/index/index_patcher.h"

#include <algorithm>

namespace graphlens {

IndexPatcher::IndexPatcher(Index& index, const Index& earlier)
    : index_(index), earlier_(earlier), now_(index.model().main), then_(earlier.model().main) {}

bool IndexPatcher::patch() {
  if (!has_same_frame() || !find_replaced_records()) return false;
  copy_tables();

  const Model& model = index_.model();
  index_.graphs_[main_graph].graph = &now_;
  for (const GraphId graph : index_.graphs()) {
    if (const Function*& function = index_.graphs_[graph].function)
      function = model.functions.data() + (function - earlier_.model().functions.data());
  }
  index_.node_by_serial_.resize(model.store.node_count());
  for (const std::size_t position : replaced_nodes_) {
    const NodeId node = index_[main_graph].nodes[position];
    index_.nodes_[node].node = now_.nodes[position];
    index_.node_by_serial_[now_.nodes[position]->serial] = node;
  }
  for (const std::size_t position : replaced_initializers_)
    index_.values_[ValueId(now_.inputs.size() + position)].initializer = now_.initializers[position];
  return true;
}

bool IndexPatcher::has_same_frame() const {
  return now_.nodes.size() == then_.nodes.size() && now_.initializers.size() == then_.initializers.size() &&
         now_.inputs == then_.inputs && now_.outputs == then_.outputs &&
         now_.declarations == then_.declarations && now_.kept_nodes == then_.kept_nodes &&
         index_.model().dialect == earlier_.model().dialect &&
         std::ranges::equal(index_.model().functions, earlier_.model().functions, {}, &Function::body,
                            &Function::body);
}

bool IndexPatcher::is_wired_alike(const Node& now, const Node& then) const {
  const auto is_plain = [](const Node& node) {
    return !node.has_subgraphs && node.details->output_ports.empty();
  };
  const bool edges_name_nodes =
      earlier_.names_identify_nodes() || earlier_.has_control_inputs() || !then_.kept_nodes.empty();
  return is_plain(now) && is_plain(then) && std::ranges::equal(now.inputs, then.inputs) &&
         std::ranges::equal(now.outputs, then.outputs) &&
         std::ranges::equal(now.details->control_inputs, then.details->control_inputs) &&
         (!edges_name_nodes || (now.name == then.name && now.op == then.op));
}

bool IndexPatcher::find_replaced_records() {
  for (std::size_t position = 0; position < now_.nodes.size(); ++position) {
    if (now_.nodes[position] == then_.nodes[position]) continue;
    if (!is_wired_alike(*now_.nodes[position], *then_.nodes[position])) return false;
    replaced_nodes_.push_back(position);
  }
  for (std::size_t position = 0; position < now_.initializers.size(); ++position) {
    const Tensor* before = then_.initializers[position];
    if (now_.initializers[position] == before) continue;
    // Its value lies elsewhere if it, or one before it, is an input's default.
    const ValueId value(now_.inputs.size() + position);
    if (now_.initializers[position]->name != before->name || !earlier_[main_graph].values.contains(value) ||
        earlier_[value].initializer != before)
      return false;
    replaced_initializers_.push_back(position);
  }
  return true;
}

void IndexPatcher::copy_tables() {
  index_.graphs_ = earlier_.graphs_;
  index_.nodes_ = earlier_.nodes_;
  index_.values_ = earlier_.values_;
  index_.edges_ = earlier_.edges_;
  index_.extras_ = earlier_.extras_;
  index_.function_bodies_ = earlier_.function_bodies_;
  index_.node_by_serial_ = earlier_.node_by_serial_;
  index_.unresolved_inputs_ = earlier_.unresolved_inputs_;
  index_.redefinitions_ = earlier_.redefinitions_;
  index_.roles_ = earlier_.roles_;
  index_.has_ambiguous_outputs_ = earlier_.has_ambiguous_outputs_;
  index_.has_control_inputs_ = earlier_.has_control_inputs_;
}

}  // namespace graphlens
