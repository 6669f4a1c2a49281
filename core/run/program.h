#pragma once

#include <functional>
#include <generator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/run/feed.h"
#include "core/run/runtime.h"

namespace graphlens {

/// By the main graph's input. One that has a default may be left out.
using InputValues = std::map<ValueId, ValuePtr>;

struct RunFailure {
  /// None if the runtime refuses the model as a whole, and names no node.
  NodeId node;
  /// In the runtime's words.
  std::string reason;
  /// Whether it would fail so on any inputs.
  bool is_certain = false;
};

/// One run of a model.
struct Run {
  InputValues inputs;
  /// Parallel to the main graph's; empty after a failure.
  Values outputs;
  /// For each output that was joined from several tensors, a byte for each element that says from which. Only
  /// `run_with_parts` gives them.
  Values parts;
  /// For each graph, whether it was run to its end.
  IdVector<GraphId, bool> finished;
  std::optional<RunFailure> failure;
};

/// A node has been run. Literals are not: they count as weights.
struct Step {
  NodeId node;
  /// In a function's body, with the attributes of this call.
  const Node* record = nullptr;
  /// Slot by slot, null where absent; then what its subgraphs gave it.
  std::span<const ValuePtr> inputs;
  /// The run goes on with what is left here. A value that is only handed on keeps its identity.
  std::span<ValuePtr> outputs;
  /// False if its subgraphs or its function did the work, in steps of their own.
  bool is_computed = true;
};

/// A model, ready to run node by node. So each value is rounded to its dtype, as on a GPU, and can be
/// measured or replaced; and only those that are still to be read take memory. A frontend implements it.
class Program {
 public:
  /// Both must outlive it.
  Program(const Analysis& analysis, Runtime& runtime) : analysis_(&analysis), runtime_(&runtime) {}
  virtual ~Program() = default;

  [[nodiscard]] const Analysis& analysis() const { return *analysis_; }
  [[nodiscard]] const Index& index() const { return analysis_->index(); }
  [[nodiscard]] Runtime& runtime() const { return *runtime_; }

  // Running.

  /// Runs the nodes that the outputs need, on `run.inputs`, and fills in the rest of `run`.
  virtual std::generator<const Step&> steps(Run& run) = 0;
  Run run(InputValues inputs, const std::function<void(const Step&)>& observe = {});
  /// Has the runtime load the whole model, as its users would; and run it, if there are inputs.
  virtual std::optional<RunFailure> try_whole(const InputValues* inputs) = 0;

  // Computing with values. Each may throw `RuntimeRefusal`.

  virtual ValuePtr upload(const Feed& feed) = 0;
  /// The value must be a `constant`.
  virtual ValuePtr weight(ValueId value) = 0;
  /// At least one.
  virtual ValuePtr sequence_of(const Values& tensors) = 0;
  virtual ValuePtr convert(const ValuePtr& tensor, DType dtype) = 0;
  /// A float16 tensor, with the largest finite numbers in the place of infinities.
  virtual ValuePtr saturate(const ValuePtr& tensor) = 0;
  /// The outputs of a computed step's node, on other inputs.
  virtual Values recompute(const Step& step, std::span<const ValuePtr> inputs) = 0;

  // What the model's ops mean.

  /// The weight or literal that the value is, or null.
  [[nodiscard]] virtual const Tensor* constant(ValueId value) const = 0;
  /// Whether its output is its first input, at most in another precision.
  [[nodiscard]] virtual bool is_conversion(NodeId node) const = 0;
  [[nodiscard]] virtual bool reads_only_shape(NodeId node) const = 0;
  /// Whether its output is its inputs, side by side.
  [[nodiscard]] virtual bool joins(NodeId node) const = 0;
  /// Whether its output is its first input, in another shape or order.
  [[nodiscard]] virtual bool rearranges(NodeId node) const = 0;
  /// The constants that the input's elements are tested to equal, as a padding token is.
  [[nodiscard]] virtual std::vector<double> special_values(ValueId input) const = 0;
  /// The fewest rows among the tables that the input's elements index, if they index any.
  [[nodiscard]] virtual std::optional<std::int64_t> index_limit(ValueId input) const = 0;
  /// Whether the outputs need the node's graph and the node.
  [[nodiscard]] virtual bool is_needed(NodeId node) const = 0;
  /// The values that decide whether a subgraph runs. None if it runs whenever its owner does.
  [[nodiscard]] virtual std::vector<ValueId> conditions(GraphId graph) const = 0;
  /// Whether it is a branch that no input of the stated shapes can choose.
  [[nodiscard]] virtual bool is_ruled_out(GraphId graph) const = 0;
  /// Those of the branches that no run takes and gets to its end: each with the node that must fail then, or
  /// with none if only such a branch leads to it.
  [[nodiscard]] virtual std::map<GraphId, NodeId> dead_among(std::span<const GraphId> branches) const = 0;
  /// Whether `steps` goes into the graph. If not, its owner is computed as one node.
  [[nodiscard]] virtual bool is_stepped_through(GraphId graph) const = 0;

 private:
  const Analysis* analysis_;
  Runtime* runtime_;
};

inline Run Program::run(InputValues inputs, const std::function<void(const Step&)>& observe) {
  Run result{.inputs = std::move(inputs)};
  for (const Step& step : steps(result)) {
    if (observe) observe(step);
  }
  return result;
}

}  // namespace graphlens
