#include "core/run/value_pairs.h"

#include <algorithm>

#include "core/run/node_pairs.h"

namespace graphlens {
namespace {

bool is_computed(const Program& program, ValueId value) {
  return value && program.index()[value].producer && program.constant(value) == nullptr;
}

}  // namespace

ValuePairs::ValuePairs(const Program& before, const Program& after,
                       std::span<const std::pair<ValueId, ValueId>> outputs, const Task& task)
    : before_(&before),
      after_(&after),
      predecessors_(pair_nodes(before, after, task)),
      partners_(after.index().values().size()) {
  for (const NodeId node : after.index().nodes()) {
    if (predecessors_[node]) pair_inputs(predecessors_[node], node);
  }
  for (const auto& [new_value, old_value] : outputs) {
    partners_[new_value] = {.is_output = true};
    expect(new_value, old_value);
  }
  pair_by_producers();
}

void ValuePairs::expect(ValueId new_value, ValueId old_value) {
  if (!is_computed(*after_, new_value) || !old_value) return;
  // A weight's rounding or damage is blamed on the node that reads it.
  if (after_->is_conversion(after_->index()[new_value].producer) &&
      after_->constant(unconverted(*after_, new_value)) != nullptr && !partners_[new_value].is_output)
    return;
  const bool is_old_input =
      before_->index()[old_value].kind == ValueKind::input && before_->constant(old_value) == nullptr;
  if (!is_computed(*before_, old_value) && !is_old_input) return;
  Partners& partners = partners_[new_value];
  if (!std::ranges::contains(partners.values, old_value)) partners.values.push_back(old_value);
  partners.is_expected = true;
}

void ValuePairs::pair_inputs(NodeId old_node, NodeId new_node) {
  const Index& old_index = before_->index();
  const Index& new_index = after_->index();
  const std::span<const ValueId> was = old_index.inputs(old_node);
  const std::span<const ValueId> now = new_index.inputs(new_node);
  for (std::size_t slot = 0; slot < std::min(was.size(), now.size()); ++slot) {
    if (!was[slot] || !now[slot]) continue;
    const NodeId producer = new_index[unconverted(*after_, now[slot])].producer;
    const NodeId old_producer = producer ? predecessors_[producer] : NodeId();
    const bool is_swapped = was.size() == 2 && was[1 - slot] && old_producer &&
                            old_producer != old_index[unconverted(*before_, was[slot])].producer &&
                            old_producer == old_index[unconverted(*before_, was[1 - slot])].producer;
    expect(now[slot], was[slot]);
    if (is_swapped) expect(now[slot], was[1 - slot]);
  }
  const std::span<const GraphId> old_graphs = old_index.subgraphs(old_node);
  for (const GraphId graph : new_index.subgraphs(new_node)) {
    const auto has_same_role = [&](GraphId old_graph) {
      return old_index[old_graph].attribute->name == new_index[graph].attribute->name.text();
    };
    const auto old_graph = std::ranges::find_if(old_graphs, has_same_role);
    if (old_graph == old_graphs.end() ||
        old_index[*old_graph].outputs.size() != new_index[graph].outputs.size())
      continue;
    for (std::size_t slot = 0; slot < new_index[graph].outputs.size(); ++slot)
      expect(new_index[graph].outputs[slot], old_index[*old_graph].outputs[slot]);
  }
}

void ValuePairs::pair_by_producers() {
  const Index& old_index = before_->index();
  const Index& new_index = after_->index();
  // Where another value takes the old one's place, a node has been split, and this is only a part of its
  // result.
  IdVector<ValueId, ValueId> taken_by(old_index.values().size());
  for (const ValueId value : new_index.values()) {
    for (const ValueId partner : partners_[value].values)
      taken_by[unconverted(*before_, partner)] = unconverted(*after_, value);
  }
  for (const ValueId value : new_index.values()) {
    const auto is_only_converted = [&](Use use) { return after_->is_conversion(use.node); };
    if (!partners_[value].values.empty() || std::ranges::all_of(new_index.uses(value), is_only_converted))
      continue;
    const ValueId source = unconverted(*after_, value);
    const NodeId producer = is_computed(*after_, source) ? new_index[source].producer : NodeId();
    if (!producer || !predecessors_[producer]) continue;
    const IdRange<ValueId> old_outputs = old_index.outputs(predecessors_[producer]);
    const std::size_t slot = new_index.outputs(producer).position_of(source);
    if (slot >= old_outputs.size() || !is_computed(*before_, old_outputs[slot])) continue;
    if (!taken_by[old_outputs[slot]] || taken_by[old_outputs[slot]] == source)
      partners_[value].values.push_back(old_outputs[slot]);
  }
}

}  // namespace graphlens
