#include "core/analysis/interpreter.h"

#include <algorithm>
#include <utility>

#include "core/index/order.h"
#include "core/ops/shapes.h"

namespace graphlens {

using Mode = SubgraphRunner::Mode;

/// Runs one node's subgraphs for its rule.
class Interpreter::Runner final : public SubgraphRunner {
 public:
  Runner(Interpreter& interpreter, const Frame& frame, NodeId node)
      : interpreter_(interpreter),
        frame_(frame),
        subgraphs_(interpreter.index_.subgraphs(node)),
        has_run_(subgraphs_.size()) {
    for (const GraphId graph : subgraphs_) frame.tables.guards[graph] = {};
  }

  std::vector<FactPtr> run(const Graph& graph, std::span<const FactPtr> inputs, Mode mode) override {
    const std::size_t position = position_of(graph);
    // A graph that a call passes as an attribute stands at the call, and is checked there.
    if (position == subgraphs_.size()) return {graph.outputs.size(), unknown_fact()};
    has_run_[position] = true;
    frame_.tables.modes[subgraphs_[position]] = mode;
    return interpreter_.run_graph(frame_, subgraphs_[position], inputs);
  }

  void set_guard(const Graph& graph, const Dim& truth) override {
    if (const std::size_t position = position_of(graph); position < subgraphs_.size())
      frame_.tables.guards[subgraphs_[position]] = truth;
  }

  [[nodiscard]] bool failed(const Graph& graph) const override {
    const std::size_t position = position_of(graph);
    if (position == subgraphs_.size()) return false;
    const Index& index = interpreter_.index_;
    const IdRange<NodeId> nodes = interpreter_.nodes_within(subgraphs_[position]);
    const auto& findings = frame_.tables.findings;
    for (auto at = findings.lower_bound(nodes[0]); at != findings.end() && nodes.contains(at->first); ++at) {
      // A branch may fail in one iteration and be taken only in another.
      const bool is_certain = index.graph_of(at->first) == subgraphs_[position];
      if (is_certain && has_error(at->second) && !at->second.front().contradicts_declaration) return true;
    }
    return false;
  }

  [[nodiscard]] bool may_iterate() const override {
    constexpr std::size_t deepest_iterated = 6;
    return interpreter_.depth_ <= deepest_iterated;
  }

  [[nodiscard]] const Function* function(std::string_view name) const override {
    const Name interned = interpreter_.index_.model().store.find(name);
    return interned.empty() ? nullptr : interpreter_.result_.ops.function_named(interned);
  }

  CallResult call(const Function& callee, std::span<const Attribute> attributes,
                  std::span<const FactPtr> inputs) override {
    // Recursion through a function that was passed as an argument has not been ruled out, so it is not
    // followed.
    const auto is_passed = [](const Attribute& attribute) {
      return attribute.type.kind == AttributeKind::function;
    };
    if (frame_.is_call() && std::ranges::any_of(*frame_.arguments, is_passed))
      return SubgraphRunner::call(callee, attributes, inputs);
    return interpreter_.follow_call(callee,
                                    frame_.is_call() ? bind_references(attributes, *frame_.arguments)
                                                     : std::vector(std::from_range, attributes),
                                    inputs);
  }

  /// Checks the subgraphs that the rule did not run, as those of a faulty or unknown op.
  void run_the_rest() {
    for (std::size_t position = 0; position < subgraphs_.size(); ++position) {
      if (has_run_[position]) continue;
      const std::vector<FactPtr> inputs(interpreter_.index_[subgraphs_[position]].inputs.size(),
                                        unknown_fact());
      frame_.tables.modes[subgraphs_[position]] = Mode::conditional;
      interpreter_.run_graph(frame_, subgraphs_[position], inputs);
    }
  }

 private:
  [[nodiscard]] std::size_t position_of(const Graph& graph) const {
    const auto found =
        std::ranges::find(subgraphs_, &graph, [&](GraphId id) { return interpreter_.index_[id].graph; });
    return static_cast<std::size_t>(found - subgraphs_.begin());
  }

  Interpreter& interpreter_;
  const Frame& frame_;
  std::span<const GraphId> subgraphs_;
  std::vector<bool> has_run_;
};

Interpreter::Interpreter(const Index& index, const AnalysisOptions& options, const PreviousAnalysis* earlier,
                         const Task& task, Inference& result)
    : index_(index),
      options_(options),
      task_(task),
      result_(result),
      rules_(index.model().dialect->wiring_rules()),
      main_inputs_(main_input_facts(index, options, result.declaration_use)),
      memo_(index.nodes().size()) {
  if (earlier != nullptr) reuse_.emplace(index, options, main_inputs_, *earlier, result);
}

void Interpreter::run() {
  const Frame frame{result_.tables};
  for (const Function* function : result_.ops.functions()) {
    run_graph(frame, index_.body_of(*function), std::vector(function->body->inputs.size(), unknown_fact()));
  }
  run_graph(frame, main_graph, main_inputs_.facts);
  // A rewrite leaves a function fit for any call.
  if (options_.allows_assumptions && !result_.ops.functions().empty()) specialize_functions();
}

std::vector<FactPtr> Interpreter::run_graph(const Frame& frame, GraphId graph,
                                            std::span<const FactPtr> inputs) {
  const GraphEntry& entry = index_[graph];
  if (++depth_ >= input_buffers_.size()) input_buffers_.resize(depth_ + 1);
  set_graph_inputs(frame, graph, inputs);

  if (graph == main_graph && reuse_ && reuse_->has_inherited()) {
    for (const ValueId value : reuse_->replaced_initializers())
      frame.tables.facts.edit(value) = memo_.fact_of(*index_[value].initializer);
    reuse_->for_each_affected_node([&](NodeId node) { run_node(frame, node, false); });
  } else if (entry.has_back_edges) {
    set_initializers(frame, graph);
    run_unsorted(frame, graph);
  } else {
    set_initializers(frame, graph);
    for (const NodeId node : entry.nodes) run_node(frame, node, false);
  }
  --depth_;

  std::vector<FactPtr> outputs;
  outputs.reserve(entry.outputs.size());
  for (const ValueId output : entry.outputs) {
    outputs.push_back(output && frame.tables.facts[output] ? frame.tables.facts[output] : unknown_fact());
  }
  return outputs;
}

void Interpreter::run_unsorted(const Frame& frame, GraphId graph) {
  const IdRange<NodeId> nodes = index_[graph].nodes;
  const Ordering ordering = order_nodes(index_, graph);
  std::vector<bool> is_on_cycle(nodes.size());
  for (const auto& cycle : ordering.cycles) {
    for (const NodeId node : cycle) {
      is_on_cycle[nodes.position_of(node)] = true;
      for (const ValueId output : index_.outputs(node)) frame.tables.facts.edit(output) = unknown_fact();
    }
  }
  constexpr std::size_t most_runs = 7;
  for (std::size_t runs = 1;; ++runs) {
    for (const NodeId node : ordering.nodes) run_node(frame, node, is_on_cycle[nodes.position_of(node)]);
    if (!widen_back_edges(frame, graph, ordering.nodes, /*gives_up=*/runs >= most_runs)) break;
  }
  forget_back_edges(graph);
}

void Interpreter::set_graph_inputs(const Frame& frame, GraphId graph, std::span<const FactPtr> inputs) {
  const GraphEntry& entry = index_[graph];
  for (std::size_t slot = 0; slot < entry.inputs.size(); ++slot) {
    // An argument that a call leaves out stays null: the body's nodes see an absent input.
    const ValueId value = entry.inputs[slot];
    frame.tables.facts.edit(value) =
        slot < inputs.size() && inputs[slot] ? input_fact(value, inputs[slot]) : nullptr;
  }
}

FactPtr Interpreter::input_fact(ValueId value, const FactPtr& given) {
  const ValueEntry& entry = index_[value];
  if (entry.is_ambiguous) return unknown_fact();
  if (entry.graph != main_graph) {
    Type stated = type_of(entry.declaration->type);
    // A stated shape may be that of a loop's first iteration alone.
    const bool may_be_stale = given->type.kind != TypeKind::unknown &&
                              (!rules_.functions_are_called || shapes_conflict(given->type, stated));
    if (may_be_stale || result_.declaration_use < DeclarationUse::unchecked_shapes)
      stated = without_shapes(std::move(stated));
    Type type = refine(given->type, stated);
    return with_type(given, std::move(type));
  }
  if (entry.initializer == nullptr) return given;

  FactPtr stored = memo_.fact_of(*entry.initializer);
  if (!index_.model().dialect->may_feed_initializers(index_.model())) return stored;
  if (!options_.allows_assumptions) return given;
  const bool was_given_a_shape =
      std::ranges::contains(options_.input_shapes, entry.name.text(), &InputShape::name);
  // An input of open size is meant to be fed.
  const bool has_open_size = given->type.shape && !std::ranges::all_of(*given->type.shape, &Dim::is_number);
  if (was_given_a_shape || has_open_size) return given;
  if (dtypes_conflict(given->type, stored->type) || shapes_conflict(given->type, stored->type)) {
    return share({common_type(given->type, stored->type)});
  }
  result_.uses_declared_types |= !same(stored, given);
  return stored;
}

void Interpreter::set_initializers(const Frame& frame, GraphId graph) {
  const GraphEntry& entry = index_[graph];
  bool has_duplicates = false;
  for (std::size_t position = entry.inputs.size(); position < entry.values.size(); ++position) {
    const ValueId value = entry.values[position];
    if (index_[value].kind != ValueKind::initializer) break;
    has_duplicates |= index_[value].is_ambiguous;
    const FactPtr* known = reuse_ ? reuse_->fact_of_initializer(value) : nullptr;
    frame.tables.facts.edit(value) = known != nullptr ? *known : memo_.fact_of(*index_[value].initializer);
  }
  if (!has_duplicates) return;
  for (const auto [first, second] : index_.redefinitions()) {
    if (index_[first].graph != graph || index_[first].kind != ValueKind::initializer ||
        !index_[first].is_ambiguous || !index_[second].is_ambiguous)
      continue;
    if (index_[second].producer || !same(frame.tables.facts[first], frame.tables.facts[second]))
      frame.tables.facts.edit(first) = unknown_fact();
  }
}

void Interpreter::run_node(const Frame& frame, NodeId node, bool is_on_cycle) {
  constexpr std::size_t steps_between_checkpoints = 4096;
  if (++steps_ % steps_between_checkpoints == 0) {
    task_.checkpoint(std::min(1.0, static_cast<double>(steps_) / static_cast<double>(index_.nodes().size())));
  }
  // The facts of its inputs do not determine such a node's outputs, so it is never reused.
  const bool is_special =
      index_.has_roles() && (assume_back_edges(frame, node) || main_inputs_.shapes.contains(node));
  if (reuse_ && !frame.is_call() && !is_on_cycle && !is_special && reuse_->take_over(node)) return;

  const Node& record = index_[node];
  const ResolvedOp& op = result_.ops[node];
  std::vector<FactPtr> inputs = std::move(input_buffers_[depth_]);
  gather_inputs(frame, node, inputs);
  std::vector<Attribute> bound;
  if (frame.arguments != nullptr) bound = bind_references(record.attributes, *frame.arguments);
  const std::span<const Attribute> attributes =
      frame.is_call() ? std::span<const Attribute>(bound) : record.attributes;

  const Memo::Key key{op.callee != nullptr ? static_cast<const void*>(op.callee) : op.schema, record.outputs,
                      attributes, inputs};
  const std::uint64_t hash =
      record.details->input_ports.empty() && !rules_.stated_types_hold ? Memo::hash_of(key) : 0;
  if (const Memo::Result* known = memo_.find(key, hash)) {
    store(frame, node, *known, {}, is_on_cycle);
  } else {
    Outcome outcome = run_op(frame, node, attributes, inputs);
    Memo::Result result{std::move(outcome.outputs), nullptr, outcome.remarks.assumes_nonempty};
    if (!outcome.remarks.requirements.empty() && !op.schema_is_guess())
      result.requirements =
          std::make_shared<const std::vector<Requirement>>(std::move(outcome.remarks.requirements));
    if (outcome.findings.empty() && key.op != nullptr) memo_.remember(key, hash, result);
    const bool breaks_guess = op.schema_is_guess() && has_error(outcome.findings);
    if (op.schema_is_guess()) outcome.findings.clear();
    store(frame, node, result, std::move(outcome.findings), is_on_cycle);
    if (breaks_guess && !frame.is_call()) result_.states[node].breaks_guessed_schema = true;
  }
  input_buffers_[depth_] = std::move(inputs);
  if (index_.role(node) == NodeRole::input) feed(frame, node);
  if (is_special && !frame.is_call()) result_.states[node].is_reusable = false;
}

void Interpreter::feed(const Frame& frame, NodeId node) const {
  if (index_.outputs(node).empty()) return;
  FactPtr& fact = frame.tables.facts.edit(index_.outputs(node)[0]);
  const auto given = main_inputs_.shapes.find(node);
  if (given == main_inputs_.shapes.end() && !fact->elements && !fact->reals) return;
  // A default's contents are not those of what is fed.
  Type type = fact->type;
  if (given != main_inputs_.shapes.end()) {
    type.kind = TypeKind::tensor;
    type.shape = given->second;
  }
  fact = share({std::move(type)});
}

void Interpreter::gather_inputs(const Frame& frame, NodeId node, std::vector<FactPtr>& inputs) const {
  const auto values = index_.inputs(node);
  inputs.resize(values.size());
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    if (index_.is_back_edge(values[slot])) {
      const auto assumed = carried_.find(values[slot]);
      inputs[slot] = assumed != carried_.end() ? assumed->second : unknown_fact();
    } else if (values[slot]) {
      inputs[slot] = frame.tables.facts[values[slot]];
    } else {
      inputs[slot] = index_[node].inputs[slot].empty() ? nullptr : unknown_fact();
    }
  }
}

Outcome Interpreter::run_op(const Frame& frame, NodeId node, std::span<const Attribute> attributes,
                            std::span<const FactPtr> inputs) {
  const ResolvedOp& op = result_.ops[node];
  Runner runner(*this, frame, node);
  Outcome outcome;
  if (op.schema != nullptr) {
    OpContext context(index_[node], *op.schema, attributes, inputs, runner,
                      {.may_assume_nonempty = options_.allows_assumptions});
    outcome = evaluate(context, *index_.model().dialect);
  } else if (op.callee != nullptr) {
    outcome = call(node, *op.callee, attributes, inputs);
  }
  outcome.outputs.resize(index_[node].outputs.size(), unknown_fact());
  runner.run_the_rest();
  return outcome;
}

void Interpreter::store(const Frame& frame, NodeId node, const Memo::Result& result,
                        std::vector<Finding> findings, bool is_on_cycle) {
  const std::vector<FactPtr>& outputs = result.outputs;
  Inference::NodeState state{.is_reusable = !is_on_cycle,
                             .has_requirements = result.requirements != nullptr,
                             .assumes_nonempty = result.assumes_nonempty,
                             .was_checked = true};
  std::uint32_t slot = 0;
  for (const ValueId value : index_.outputs(node)) {
    const ValueEntry& entry = index_[value];
    FactPtr& fact = frame.tables.facts.edit(value);
    if (is_on_cycle || entry.is_ambiguous) {
      const bool is_stated = rules_.stated_types_hold && entry.declaration != nullptr;
      fact =
          is_stated ? as_stated(unknown_fact(), *entry.declaration, result_.declaration_use) : unknown_fact();
      state.is_reusable = false;
    } else if (entry.declaration == nullptr || result_.declaration_use == DeclarationUse::ignored) {
      fact = outputs[slot];
    } else {
      fact = with_declaration(frame, outputs[slot], node, slot, findings);
      state.uses_declared_types |= fact != outputs[slot];
    }
    ++slot;
  }

  state.has_findings = !findings.empty();
  if (state.has_findings) {
    frame.tables.findings[node] = std::move(findings);
  } else if (frame.is_call() || result_.states[node].has_findings) {
    frame.tables.findings.erase(node);
  }
  if (state.has_requirements) {
    frame.tables.requirements[node] = result.requirements;
  } else if (frame.is_call() || result_.states[node].has_requirements) {
    frame.tables.requirements.erase(node);
  }
  call_assumes_nonempty_ |= frame.is_call() && result.assumes_nonempty;
  if (!frame.is_call()) result_.states[node] = state;
}

FactPtr Interpreter::with_declaration(const Frame& frame, const FactPtr& computed, NodeId node,
                                      std::uint32_t slot, std::vector<Finding>& findings) const {
  const ValueEntry& entry = index_[index_.outputs(node)[slot]];
  DeclarationUse use = result_.declaration_use;
  if (rules_.stated_types_hold) return as_stated(computed, *entry.declaration, use);
  // Declared shapes are those of the traced run. After a fault at other sizes, they would bring a second one.
  const auto is_lost = [&](ValueId input) {
    const FactPtr& fact = input ? frame.tables.facts[input] : nullptr;
    return fact && fact->type.is_tensor() && !count_elements(fact->type.shape).is_known();
  };
  if (use == DeclarationUse::unchecked_shapes &&
      (has_error(findings) || std::ranges::any_of(index_.inputs(node), is_lost)))
    use = DeclarationUse::dtypes_only;
  if (index_[entry.graph].function == nullptr)
    return reconcile(computed, index_[node], *entry.declaration, use, slot, findings);
  // In a function, stated types are often those of one call among several.
  if (!rules_.functions_are_called) return computed;
  const Type stated = type_of(entry.declaration->type);
  if (dtypes_conflict(computed->type, stated) || shapes_conflict(computed->type, stated)) return computed;
  return reconcile(computed, index_[node], *entry.declaration, use, slot, findings);
}

IdRange<NodeId> Interpreter::nodes_within(GraphId graph) const {
  GraphId last = graph;
  for (GraphId next(graph.index() + 1);
       index_.graphs().contains(next) && index_[next].parent && index_[next].parent >= graph;
       next = GraphId(next.index() + 1)) {
    last = next;
  }
  const std::uint32_t first = index_[graph].nodes[0].index();
  return {first, index_[last].nodes[0].index() + index_[last].nodes.size() - first};
}

}  // namespace graphlens
