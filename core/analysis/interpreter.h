#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/declarations.h"
#include "core/analysis/inference.h"
#include "core/analysis/memo.h"
#include "core/analysis/reuse.h"
#include "core/ops/evaluate.h"

namespace graphlens {

/// An abstract interpreter: it runs each graph with facts in the place of tensors, producers before readers.
class Interpreter {
 public:
  Interpreter(const Index& index, const AnalysisOptions& options, const PreviousAnalysis* earlier,
              const Task& task, Inference& result);

  void run();

 private:
  /// Where a run leaves its facts. A function's body is run once on unknown inputs, which gives the facts
  /// that are kept. It is run again for each distinct call, into scratch tables.
  struct Frame {
    FactTables& tables;
    /// In a call: the attributes that it passes, and the function's defaults.
    const std::vector<Attribute>* arguments = nullptr;

    [[nodiscard]] bool is_call() const { return arguments != nullptr; }
  };

  class Runner;
  class CommonCall;

  std::vector<FactPtr> run_graph(const Frame& frame, GraphId graph, std::span<const FactPtr> inputs);
  void set_graph_inputs(const Frame& frame, GraphId graph, std::span<const FactPtr> inputs);
  FactPtr input_fact(ValueId value, const FactPtr& given);
  void set_initializers(const Frame& frame, GraphId graph);
  void run_unsorted(const Frame& frame, GraphId graph);
  void run_node(const Frame& frame, NodeId node, bool is_on_cycle);
  void gather_inputs(const Frame& frame, NodeId node, std::vector<FactPtr>& inputs) const;
  Outcome run_op(const Frame& frame, NodeId node, std::span<const Attribute> attributes,
                 std::span<const FactPtr> inputs);
  void store(const Frame& frame, NodeId node, const Memo::Result& result, std::vector<Finding> findings,
             bool is_on_cycle);
  [[nodiscard]] FactPtr with_declaration(const Frame& frame, const FactPtr& computed, NodeId node,
                                         std::uint32_t slot, std::vector<Finding>& findings) const;
  /// Gives an input node's output the shape that the options ask for.
  void feed(const Frame& frame, NodeId node) const;

  // In loops.cpp.
  /// Returns whether the node reads a back edge. At first, a back edge is assumed to carry what entered the
  /// loop.
  bool assume_back_edges(const Frame& frame, NodeId node);
  /// Widens each assumed type until it covers what the back edge carried. Returns whether any changed.
  bool widen_back_edges(const Frame& frame, GraphId graph, std::span<const NodeId> order, bool gives_up);
  void forget_back_edges(GraphId graph);

  // In calls.cpp.
  Outcome call(NodeId node, const Function& callee, std::span<const Attribute> attributes,
               std::span<const FactPtr> inputs);
  CallResult follow_call(const Function& callee, std::span<const Attribute> attributes,
                         std::span<const FactPtr> inputs);
  [[nodiscard]] std::optional<Finding> first_fault_of_call(const Function& callee) const;
  [[nodiscard]] Remarks remarks_of_call(const Function& callee) const;
  static std::vector<Attribute> bind_references(std::span<const Attribute> attributes,
                                                const std::vector<Attribute>& arguments);
  /// What a call passes, and then the function's defaults.
  static std::vector<Attribute> arguments_of(const Function& callee, std::span<const Attribute> attributes);

  /// Runs each function's body on what all its calls have in common. In specialize.cpp.
  void specialize_functions();

  /// The nodes of the graph and of all its subgraphs, whose ids are consecutive.
  [[nodiscard]] IdRange<NodeId> nodes_within(GraphId graph) const;

  const Index& index_;
  const AnalysisOptions& options_;
  const Task& task_;
  Inference& result_;
  WiringRules rules_;
  MainInputs main_inputs_;
  /// What holds of each back edge in every iteration, as far as the loop has been run.
  std::map<ValueId, FactPtr> carried_;
  std::optional<Reuse> reuse_;
  Memo memo_;
  std::optional<FactTables> call_tables_;
  /// By depth, so that gathering a node's inputs allocates nothing.
  std::vector<std::vector<FactPtr>> input_buffers_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
  /// Set when a node in a called function assumes that no input is empty.
  bool call_assumes_nonempty_ = false;
};

}  // namespace graphlens
