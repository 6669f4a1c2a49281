#pragma once

#include <generator>
#include <map>
#include <vector>

#include "frontends/onnx/run/node_runner.h"

namespace graphlens::onnx {

/// What to run of each graph, and in which order. It is the same for every run.
struct Schedule {
  Schedule(const Analysis& analysis, Store& store);

  struct Entry {
    NodeId node;
    /// The values of its graph that nothing reads after it.
    std::vector<ValueId> last_reads;
  };

  /// Without literals, and without what the outputs do not need.
  IdVector<GraphId, std::vector<Entry>> graphs;
  IdVector<NodeId, bool> is_needed;
  IdVector<ValueId, const Tensor*> constants;
};

bool is_standard_op(const Node& node, std::string_view op);
/// Whether the node is an If, a Loop or a Scan whose subgraphs fit it, so that `interpret` goes into them.
bool is_interpreted(const Index& index, NodeId node);

/// See `Program::steps`. It takes branches, repeats loops and enters functions itself.
std::generator<const Step&> interpret(const Program& program, const Schedule& schedule, NodeRunner& runner,
                                      Run& run);

}  // namespace graphlens::onnx
