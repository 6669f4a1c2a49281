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
      Conditions conditions =
          flow == Flow::merge ? conditions_of_any_input(node) : conditions_of_all_inputs(node);
      // A trigger runs on dead inputs too.
      if (flow == Flow::trigger) conditions = nullptr;
      if (const auto predicate = contradicted(conditions)) {
        report(node, *predicate);
        conditions = never_;
      }
      // In another iteration, or after the last, the predicates have other values.
      if (conditions != never_ && (flow == Flow::exit || flow == Flow::next_iteration)) conditions = nullptr;
      of_node_[nodes_.position_of(node)] = conditions;
      pass_on(node, conditions);
    }
    drop_untaken_shape_faults();
  }

 private:
  /// A predicate, and the value that it must have.
  using Condition = std::pair<ValueId, bool>;
  /// Sorted. Null for none.
  using Conditions = std::shared_ptr<const std::vector<Condition>>;

  /// Keeps the time linear. Dropping a condition can hide a warning, but never causes a false one.
  static constexpr std::size_t most_conditions = 64;

  [[nodiscard]] Conditions value_conditions(ValueId value) const {
    return graph_.producer(value) ? of_value_[values_.position_of(value)] : nullptr;
  }

  [[nodiscard]] Conditions both(const Conditions& a, const Conditions& b) const {
    if (a == never_ || b == never_) return never_;
    if (!b || a == b || (a && std::ranges::includes(*a, *b))) return a;
    if (!a || std::ranges::includes(*b, *a)) return b;
    std::vector<Condition> all;
    std::ranges::set_union(*a, *b, std::back_inserter(all));
    if (all.size() > most_conditions) all.erase(all.begin(), all.end() - most_conditions);
    return std::make_shared<const std::vector<Condition>>(std::move(all));
  }

  [[nodiscard]] Conditions either(const Conditions& a, const Conditions& b) const {
    if (a == never_ || a == b) return b;
    if (b == never_) return a;
    if (!a || !b) return nullptr;
    std::vector<Condition> common;
    std::ranges::set_intersection(*a, *b, std::back_inserter(common));
    return common.empty() ? nullptr : std::make_shared<const std::vector<Condition>>(std::move(common));
  }

  [[nodiscard]] Conditions conditions_of_all_inputs(NodeId node) const {
    Conditions conditions;
    for (const ValueId value : index_.inputs(node)) conditions = both(conditions, value_conditions(value));
    for (const NodeId before : index_.control_inputs(node)) {
      if (before) conditions = both(conditions, of_node_[nodes_.position_of(before)]);
    }
    return conditions;
  }

  [[nodiscard]] Conditions conditions_of_any_input(NodeId node) const {
    Conditions conditions = never_;
    for (const ValueId value : index_.inputs(node)) {
      const NodeId producer = graph_.producer(value);
      // A later iteration runs only if the first did.
      if (!producer || graph_.kinds[producer].flow != Flow::next_iteration)
        conditions = either(conditions, value_conditions(value));
    }
    return conditions;
  }

  static std::optional<ValueId> contradicted(const Conditions& conditions) {
    if (!conditions) return std::nullopt;
    const auto found = std::ranges::adjacent_find(*conditions, {}, &Condition::first);
    return found != conditions->end() ? std::optional(found->first) : std::nullopt;
  }

  /// The value of which this one is a copy.
  [[nodiscard]] ValueId origin_of(ValueId value) const {
    const ValueId origin = graph_.producer(value) ? origins_[values_.position_of(value)] : ValueId();
    return origin ? origin : value;
  }

  void pass_on(NodeId node, const Conditions& conditions) {
    const auto inputs = index_.inputs(node);
    const bool is_switch = graph_.kinds[node].flow == Flow::switch_ && inputs.size() == 2 && inputs[1];
    const NodeId source = inputs.empty() ? NodeId() : graph_.producer(inputs[0]);
    // Two reads of a variable may differ.
    const bool copies = (is_switch || index_[node].op == "Identity") && !inputs.empty() &&
                        (!source || role_of(index_[source].op.text()) != NodeRole::variable);
    bool is_true_branch = false;
    for (const ValueId output : index_.outputs(node)) {
      Conditions& passed = of_value_[values_.position_of(output)] = conditions;
      if (copies) origins_[values_.position_of(output)] = origin_of(inputs[0]);
      if (!is_switch) continue;
      passed = both(conditions, std::make_shared<const std::vector<Condition>>(
                                    1, Condition(origin_of(inputs[1]), is_true_branch)));
      is_true_branch = true;
    }
  }

  /// If the input shapes rule out a branch, shape errors in it are not reported. If a constant predicate
  /// rules it out, they are, because runtimes still check that branch.
  void drop_untaken_shape_faults() {
    const auto conditions_of = [&](const Diagnostic& diagnostic) {
      const bool is_here = is_shape_fault(diagnostic) && nodes_.contains(diagnostic.at.node);
      const Conditions conditions = is_here ? of_node_[nodes_.position_of(diagnostic.at.node)] : nullptr;
      return conditions ? std::span(*conditions) : std::span<const Condition>();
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

    if (graph_.analysis.given_shapes().empty()) return;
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
      const Conditions conditions = value_conditions(value);
      if (!conditions || contradicted(conditions)) continue;
      const auto condition = std::ranges::find(*conditions, predicate, &Condition::first);
      if (condition == conditions->end()) continue;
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
  /// Marks whatever depends on a node that can never run. Compared by address.
  Conditions never_ = std::make_shared<const std::vector<Condition>>();
  std::vector<Conditions> of_node_;
  std::vector<Conditions> of_value_;
  std::vector<ValueId> origins_;
};

}  // namespace

void check_branches(const FlowGraph& graph, std::vector<Diagnostic>& found) {
  BranchChecker(graph, found).run();
}

}  // namespace graphlens::tensorflow
