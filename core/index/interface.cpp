#include "core/index/interface.h"

#include <algorithm>
#include <unordered_set>

namespace graphlens {
namespace {

std::vector<ValueId> stated_outputs(const Index& index, GraphId graph) {
  std::vector<ValueId> outputs = index[graph].outputs;
  if (!outputs.empty() || index.rules().lists_inputs_and_outputs) return outputs;
  for (const NodeId node : index[graph].nodes) {
    if (index.role(node) != NodeRole::output) continue;
    std::ranges::copy_if(index.inputs(node), std::back_inserter(outputs),
                         [](ValueId value) { return static_cast<bool>(value); });
  }
  if (!outputs.empty() || graph != main_graph) return outputs;
  std::unordered_set<std::uint32_t> seen;
  for (const ModelSignature& signature : index.model().signatures) {
    for (const Declaration& output : signature.outputs) {
      if (seen.insert(output.name.id()).second) outputs.push_back(index.value_of(output));
    }
  }
  return outputs;
}

bool is_sink(const Index& index, NodeId node) {
  return index.role(node) == NodeRole::plain && index.control_outputs(node).empty() &&
         std::ranges::all_of(index.outputs(node), [&](ValueId value) { return index[value].reads == 0; });
}

}  // namespace

std::vector<ValueId> inputs_of(const Index& index, GraphId graph) {
  std::vector<ValueId> inputs = index[graph].inputs;
  if (!index.has_roles()) return inputs;
  for (const NodeId node : index[graph].nodes) {
    if (index.role(node) == NodeRole::input && !index.outputs(node).empty())
      inputs.push_back(index.outputs(node)[0]);
  }
  return inputs;
}

bool states_outputs(const Index& index, GraphId graph) {
  const Function* function = index[graph].function;
  const bool is_function = function != nullptr && !index[graph].parent && !function->is_detached_graph;
  return is_function || index.rules().lists_inputs_and_outputs || !stated_outputs(index, graph).empty();
}

std::vector<ValueId> outputs_of(const Index& index, GraphId graph) {
  if (states_outputs(index, graph)) return stated_outputs(index, graph);
  std::vector<ValueId> computed;
  std::vector<ValueId> literals;
  for (const NodeId node : index[graph].nodes) {
    if (!is_sink(index, node)) continue;
    const bool is_stray = index.is_literal(node) && index.control_inputs(node).empty();
    (is_stray ? literals : computed).append_range(index.outputs(node));
  }
  return computed.empty() ? literals : computed;
}

}  // namespace graphlens
