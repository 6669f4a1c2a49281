#pragma once

#include <vector>

#include "core/index/index.h"

/// What goes into a graph and what comes out, whether its format lists them or leaves that to nodes.
namespace graphlens {

/// Those that it lists, then the first output of each input node.
std::vector<ValueId> inputs_of(const Index& index, GraphId graph);

/// Whether the model says what the graph's results are: by its list, by output nodes or by signatures.
bool states_outputs(const Index& index, GraphId graph);

/// Those that the model states; one that names nothing has no id. If it need not state any, and does not:
/// the outputs of the nodes that nothing reads or waits for, but for inputs, variables and stray literals.
std::vector<ValueId> outputs_of(const Index& index, GraphId graph);

}  // namespace graphlens
