#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "frontends/tensorflow/checks/checks.h"

namespace graphlens::tensorflow {
namespace {

/// Works out, for each node, what the predicates must be for it to run.
class BranchChecker {
 public:
  BranchChecker(const FlowGraph& graph, std::vector<Diagnostic>& found)
      : graph_(graph),
        index_(graph.index),
        nodes_(index_[graph.id].nodes),
        values_(index_[graph.id].values),
        found_(found),
        of_node_(nodes_.size()),
        of_value_(values_.size()),
        origins_(values_.size()) {}

  void run() {
    for (const NodeId node : graph_.order) {
      const Flow flow = graph_.kinds[node].flow;
      Needs needs = flow == Flow::merge ? needs_of_any_input(node) : needs_of_all_inputs(node);
      // A trigger runs on dead inputs too.
      if (flow == Flow::trigger) needs = nullptr;
      if (const auto predicate = contradicted(needs)) {
        report(node, *predicate);
        needs = never_;
      }
      // In another iteration, or after the last, the predicates have other values.
      if (needs != never_ && (flow == Flow::exit || flow == Flow::next_iteration)) needs = nullptr;
      of_node_[nodes_.position_of(node)] = needs;
      pass_on(node, needs);
    }
    drop_untaken_shape_faults();
  }

 private:
  /// A predicate, and the value that it must have.
  using Condition = std::pair<ValueId, bool>;
  /// Sorted. Null for none.
  using Needs = std::shared_ptr<const std::vector<Condition>>;

  /// Keeps the time linear. To forget a condition may miss a warning, but never makes one.
  static constexpr std::size_t most_conditions = 64;

  [[nodiscard]] Needs needs_of(ValueId value) const {
    return graph_.producer(value) ? of_value_[values_.position_of(value)] : nullptr;
  }

  [[nodiscard]] Needs both(const Needs& a, const Needs& b) const {
    if (a == never_ || b == never_) return never_;
    if (!b || a == b || (a && std::ranges::includes(*a, *b))) return a;
    if (!a || std::ranges::includes(*b, *a)) return b;
    std::vector<Condition> all;
    std::ranges::set_union(*a, *b, std::back_inserter(all));
    if (all.size() > most_conditions) all.erase(all.begin(), all.end() - most_conditions);
    return std::make_shared<const std::vector<Condition>>(std::move(all));
  }

  [[nodiscard]] Needs either(const Needs& a, const Needs& b) const {
    if (a == never_ || a == b) return b;
    if (b == never_) return a;
    if (!a || !b) return nullptr;
    std::vector<Condition> common;
    std::ranges::set_intersection(*a, *b, std::back_inserter(common));
    return common.empty() ? nullptr : std::make_shared<const std::vector<Condition>>(std::move(common));
  }

  [[nodiscard]] Needs needs_of_all_inputs(NodeId node) const {
    Needs needs;
    for (const ValueId value : index_.inputs(node)) needs = both(needs, needs_of(value));
    for (const NodeId before : index_.control_inputs(node)) {
      if (before) needs = both(needs, of_node_[nodes_.position_of(before)]);
    }
    return needs;
  }

  [[nodiscard]] Needs needs_of_any_input(NodeId node) const {
    Needs needs = never_;
    for (const ValueId value : index_.inputs(node)) {
      const NodeId producer = graph_.producer(value);
      // A later iteration runs only if the first did.
      if (!producer || graph_.kinds[producer].flow != Flow::next_iteration)
        needs = either(needs, needs_of(value));
    }
    return needs;
  }

  static std::optional<ValueId> contradicted(const Needs& needs) {
    if (!needs) return std::nullopt;
    const auto found = std::ranges::adjacent_find(*needs, {}, &Condition::first);
    return found != needs->end() ? std::optional(found->first) : std::nullopt;
  }

  /// The value of which this one is a copy.
  [[nodiscard]] ValueId origin_of(ValueId value) const {
    const ValueId origin = graph_.producer(value) ? origins_[values_.position_of(value)] : ValueId();
    return origin ? origin : value;
  }

  void pass_on(NodeId node, const Needs& needs) {
    const auto inputs = index_.inputs(node);
    const bool is_switch = graph_.kinds[node].flow == Flow::switch_ && inputs.size() == 2 && inputs[1];
    const NodeId source = inputs.empty() ? NodeId() : graph_.producer(inputs[0]);
    // Two reads of a variable may differ.
    const bool copies = (is_switch || index_[node].op == "Identity") && !inputs.empty() &&
                        (!source || role_of(index_[source].op.text()) != NodeRole::variable);
    bool is_true_branch = false;
    for (const ValueId output : index_.outputs(node)) {
      Needs& passed = of_value_[values_.position_of(output)] = needs;
      if (copies) origins_[values_.position_of(output)] = origin_of(inputs[0]);
      if (!is_switch) continue;
      passed = both(needs, std::make_shared<const std::vector<Condition>>(
                               1, Condition(origin_of(inputs[1]), is_true_branch)));
      is_true_branch = true;
    }
  }

  /// As for subgraphs: a branch that the shapes never take need not fit them, unless a literal switches it
  /// off.
  void drop_untaken_shape_faults() {
    const auto conditions_of = [&](const Diagnostic& diagnostic) {
      const bool is_here = is_shape_fault(diagnostic) && nodes_.contains(diagnostic.at.node);
      const Needs needs = is_here ? of_node_[nodes_.position_of(diagnostic.at.node)] : nullptr;
      return needs ? std::span(*needs) : std::span<const Condition>();
    };
    const auto is_computed = [&](const Condition& condition) {
      const NodeId producer = graph_.producer(condition.first);
      return producer && graph_.kinds[producer].flow != Flow::loop_condition &&
             !index_.model().dialect->is_literal(index_[producer]);
    };
    const auto is_ruled_out = [&](const Condition& condition) {
      return is_computed(condition) &&
             graph_.analysis.fact(condition.first).elements == Dims{condition.second ? 0 : 1};
    };
    std::erase_if(found_, [&](const Diagnostic& diagnostic) {
      return std::ranges::any_of(conditions_of(diagnostic), is_ruled_out);
    });

    if (graph_.analysis.options().input_shapes.empty()) return;
    const auto is_open = [&](const Condition& condition) {
      return is_computed(condition) && !graph_.analysis.fact(condition.first).elements;
    };
    for (Diagnostic& diagnostic : found_) {
      if (std::ranges::none_of(conditions_of(diagnostic), is_open)) continue;
      diagnostic.severity = Severity::warning;
      diagnostic.help = "With these input shapes, the model fails if this branch is taken.";
    }
  }

  void report(NodeId node, ValueId predicate) {
    Diagnostic& diagnostic =
        found_.emplace_back(Code::control_flow, Severity::warning, at_node(index_, node));
    diagnostic.message = fmt::format("{} can never run: it needs '{}' to be both true and false",
                                     describe(index_[node]), index_[predicate].name);
    diagnostic.help = "Only one output of a Switch has a value in a run. Join the two branches with a Merge.";
    for (const ValueId value : index_.inputs(node)) {
      const Needs needs = needs_of(value);
      if (!needs || contradicted(needs)) continue;
      const auto condition = std::ranges::find(*needs, predicate, &Condition::first);
      if (condition == needs->end()) continue;
      diagnostic.related.push_back(
          {at_value(index_, value), fmt::format("'{}' has a value only if '{}' is {}", index_[value].name,
                                                index_[predicate].name, condition->second)});
    }
  }

  const FlowGraph& graph_;
  const Index& index_;
  IdRange<NodeId> nodes_;
  IdRange<ValueId> values_;
  std::vector<Diagnostic>& found_;
  /// Of what follows a node that can never run. Told by its address.
  Needs never_ = std::make_shared<const std::vector<Condition>>();
  std::vector<Needs> of_node_;
  std::vector<Needs> of_value_;
  std::vector<ValueId> origins_;
};

}  // namespace

void check_branches(const FlowGraph& graph, std::vector<Diagnostic>& found) {
  BranchChecker(graph, found).run();
}

}  // namespace graphlens::tensorflow
