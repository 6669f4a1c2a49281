#include "core/index/index_patcher.h"

#include <algorithm>
#include <utility>

namespace graphlens {

// The main graph's nodes come first, so their ids are their positions.

IndexPatcher::IndexPatcher(Index& index, const Index& earlier)
    : index_(index), earlier_(earlier), now_(index.model().main), then_(earlier.model().main) {}

bool IndexPatcher::patch() {
  if (!has_same_frame() || !find_replaced_nodes() || !find_replaced_initializers()) return false;
  copy_tables();

  const Model& model = index_.model();
  index_.graphs_[main_graph].graph = &now_;
  for (const GraphId graph : index_.graphs()) {
    if (const Function*& function = index_.graphs_[graph].function)
      function = model.functions.data() + (function - earlier_.model().functions.data());
  }
  index_.node_by_serial_.grow_to(
      std::max<std::size_t>(model.store.node_count(), earlier_.node_by_serial_.size()));
  for (const NodeId node : patch_.nodes) {
    const Node* record = now_.nodes[node.index()];
    index_.nodes_.edit(node).node = record;
    index_.node_by_serial_.edit(Index::Serial(record->serial)) = node;
    index_.has_references_ |= record->has_references;
  }
  for (const ValueId value : patch_.initializers)
    index_.values_.edit(value).initializer = now_.initializers[value.index() - now_.inputs.size()];
  if (!moved_edges_.empty()) move_edges();
  index_.patch_ = std::move(patch_);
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

bool IndexPatcher::can_replace(const Node& now, const Node& then) const {
  const auto is_plain = [](const Node& node) {
    return !node.has_subgraphs && node.details->output_ports.empty();
  };
  const bool edges_name_nodes =
      earlier_.names_identify_nodes() || earlier_.has_control_inputs() || !then_.kept_nodes.empty();
  return is_plain(now) && is_plain(then) && now.inputs.size() == then.inputs.size() &&
         std::ranges::equal(now.outputs, then.outputs) &&
         std::ranges::equal(now.details->control_inputs, then.details->control_inputs) &&
         (!edges_name_nodes || (now.name == then.name && now.op == then.op));
}

bool IndexPatcher::find_replaced_nodes() {
  for (std::size_t position = 0; position < now_.nodes.size(); ++position) {
    const Node& now = *now_.nodes[position];
    if (&now == then_.nodes[position]) continue;
    if (!can_replace(now, *then_.nodes[position]) || !find_moved_edges(NodeId(position), now)) return false;
    patch_.nodes.emplace_back(position);
  }
  return true;
}

bool IndexPatcher::find_replaced_initializers() {
  for (std::size_t position = 0; position < now_.initializers.size(); ++position) {
    const Tensor* before = then_.initializers[position];
    if (now_.initializers[position] == before) continue;
    // Its value lies elsewhere if it, or one before it, is an input's default.
    const ValueId value(now_.inputs.size() + position);
    if (now_.initializers[position]->name != before->name || !earlier_[main_graph].values.contains(value) ||
        earlier_[value].initializer != before)
      return false;
    patch_.initializers.push_back(value);
  }
  return true;
}

/// False unless the graph was sorted and stays so, and each name has one meaning in it.
bool IndexPatcher::find_moved_edges(NodeId node, const Node& now) {
  const std::vector<ValueId>& scope = *earlier_.main_scope_;
  for (std::uint32_t slot = 0; slot < now.inputs.size(); ++slot) {
    const Name name = now.inputs[slot];
    if (name == earlier_[node].inputs[slot]) continue;
    if (earlier_[main_graph].has_back_edges || !earlier_.redefinitions().empty()) return false;
    const ValueId value = name.id() < scope.size() ? scope[name.id()] : ValueId();
    const NodeId producer = value ? earlier_[value].producer : NodeId();
    if (producer && producer >= node) return false;
    moved_edges_.push_back({{node, slot}, value});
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
  index_.main_scope_ = earlier_.main_scope_;
  index_.unresolved_inputs_ = earlier_.unresolved_inputs_;
  index_.redefinitions_ = earlier_.redefinitions_;
  index_.roles_ = earlier_.roles_;
  index_.has_ambiguous_outputs_ = earlier_.has_ambiguous_outputs_;
  index_.has_control_inputs_ = earlier_.has_control_inputs_;
  index_.has_references_ = earlier_.has_references_;
}

void IndexPatcher::move_edges() {
  patch_.has_moved_edges = true;
  std::vector<Use>& unresolved = index_.unresolved_inputs_;
  std::erase_if(unresolved,
                [&](Use use) { return std::ranges::binary_search(moved_edges_, use, {}, &MovedEdge::use); });
  for (const auto [use, value] : moved_edges_) {
    ValueId& edge = index_.edges_[index_.nodes_[use.node].first_input + use.slot];
    if (edge) --index_.values_.edit(edge).reads;
    if (value) ++index_.values_.edit(value).reads;
    if (!value && !index_[use.node].inputs[use.slot].empty()) unresolved.push_back(use);
    edge = value;
  }
  std::ranges::sort(unresolved);
}

}  // namespace graphlens
