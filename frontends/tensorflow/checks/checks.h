#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "frontends/tensorflow/ops/roles.h"

/// The checks that need more than one node.
namespace graphlens::tensorflow {

/// What each node's op is, looked up once for each op.
class NodeKinds {
 public:
  struct Kind {
    /// Null unless TensorFlow registers the op.
    const OpDef* def = nullptr;
    Flow flow = Flow::none;
    bool takes_reference = false;
  };

  explicit NodeKinds(const Analysis& analysis);

  const Kind& operator[](NodeId node) const { return kinds_[by_node_[node]]; }
  [[nodiscard]] bool has_control_flow() const { return has_control_flow_; }

 private:
  std::vector<Kind> kinds_;
  IdVector<NodeId, std::uint32_t> by_node_;
  bool has_control_flow_ = false;
};

/// One graph, for the checks of control flow.
struct FlowGraph {
  const Analysis& analysis;
  const Index& index;
  const NodeKinds& kinds;
  GraphId id;
  /// Producers come first, but for NextIteration.
  std::vector<NodeId> order;

  /// No node for a function's argument, and for a name that is unresolved or ambiguous.
  [[nodiscard]] NodeId producer(ValueId value) const {
    return value && !index[value].is_ambiguous ? index[value].producer : NodeId();
  }
};

void run_checks(const Analysis& analysis, std::vector<Diagnostic>& found);

/// Whether it is a shape error at a node, which other input shapes might not have.
bool is_shape_fault(const Diagnostic& diagnostic);

void check_colocations(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_references(const Analysis& analysis, const NodeKinds& kinds, std::vector<Diagnostic>& found);
void check_stated_shapes(const Analysis& analysis, const NodeKinds& kinds, std::vector<Diagnostic>& found);
void check_port_spellings(const Analysis& analysis, std::vector<Diagnostic>& found);
void check_back_edges(const FlowGraph& graph, std::vector<Diagnostic>& found);
void check_frames(const FlowGraph& graph, std::vector<Diagnostic>& found);
/// Also drops the faults of shape, in `found`, of the branches that are never taken.
void check_branches(const FlowGraph& graph, std::vector<Diagnostic>& found);
/// Does the same for the branches of If and Case.
void drop_faults_of_untaken_functions(const Analysis& analysis, std::vector<Diagnostic>& found);

}  // namespace graphlens::tensorflow
