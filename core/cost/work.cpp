#include "core/cost/work.h"

#include <algorithm>
#include <array>

#include "core/analysis/sizes.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

class WorkCounter {
 public:
  WorkCounter(const Analysis& analysis, const CostRules& rules, const CallSites& calls, CostSymbols& symbols,
              const Task& task)
      : analysis_(analysis),
        index_(analysis.index()),
        rules_(rules),
        calls_(calls),
        symbols_(symbols),
        task_(task),
        graphs_(index_.graphs().size()) {}

  Work run() && {
    count(main_graph, 0);
    work_.nodes = std::move(graphs_[main_graph].nodes);
    for (const NodeWork& each : work_.nodes) work_.total += each.multiply_adds;
    return std::move(work_);
  }

 private:
  /// Of one run of a graph.
  struct GraphWork {
    enum class State : std::uint8_t { unseen, started, counted };

    State state = State::unseen;
    std::vector<NodeWork> nodes;
    /// Indexed by `Precision`.
    std::array<Amount, 3> sums;

    [[nodiscard]] Amount total() const {
      Amount all;
      for (const Amount& sum : sums) all += sum;
      return all;
    }
  };

  /// False for a recursive call.
  bool count(GraphId graph, std::size_t depth) {
    using enum GraphWork::State;
    GraphWork& own = graphs_[graph];
    if (own.state != unseen || depth > limits::nesting + limits::call_depth) return own.state == counted;
    own.state = started;
    NodeId back_edge;
    for (const NodeId node : index_[graph].nodes) {
      task_.throw_if_cancelled();
      if (!analysis_.sizes().is_run(node)) continue;
      if (!back_edge && index_.role(node) == NodeRole::back_edge) back_edge = node;
      const std::vector<GraphId> bodies = bodies_of(analysis_, node);
      bodies.empty() ? count_op(node) : count_bodies(node, bodies, depth);
    }
    // A loop that is a cycle of nodes has been counted once.
    if (back_edge && !own.nodes.empty()) leave_out(back_edge, Uncounted::Reason::control_flow);
    own.state = counted;
    return true;
  }

  void count_op(NodeId node) {
    if (analysis_.schema(node) == nullptr) {
      leave_out(node, Uncounted::Reason::unknown_op);
      return;
    }
    const Dim count = symbols_.resolve(analysis_.model().dialect->multiply_adds(analysis_, node));
    if (!count.is_known()) {
      leave_out(node, Uncounted::Reason::unknown_shape);
    } else if (!count.is(0)) {
      add(node, {node, rules_.precision(analysis_, node), Amount(count)}, 1);
    }
  }

  void count_bodies(NodeId node, std::span<const GraphId> bodies, std::size_t depth) {
    const bool is_call = bodies.size() == 1 && analysis_.called_once(node) != nullptr;
    const ControlKind kind = rules_.control_kind(index_[node]);
    std::vector<GraphId> counted;
    std::vector<BodyWork> found;
    for (const GraphId body : bodies) {
      const Dim runs = is_call ? 1 : symbols_.resolve(rules_.runs(analysis_, node, body));
      if (runs.is(0)) continue;
      if (!count(body, depth + 1)) {
        leave_out(node, Uncounted::Reason::control_flow);
        continue;
      }
      if (graphs_[body].nodes.empty()) continue;
      counted.push_back(body);
      found.push_back({node, kind, is_call ? "" : path_of(index_, body), graphs_[body].total(), runs});
    }
    if (!std::ranges::all_of(found, &Dim::is_known, &BodyWork::runs)) assume_runs(node, kind, found);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i].runs.is_known() && !found[i].runs.is(0)) add_body(node, counted[i], found[i].runs);
    }
    if (!is_call) work_.bodies.append_range(found);
  }

  /// For bodies that run as the data decides.
  void assume_runs(NodeId node, ControlKind kind, std::span<BodyWork> bodies) {
    if (kind == ControlKind::unknown) {
      leave_out(node, Uncounted::Reason::control_flow);
    } else if (kind == ControlKind::loop) {
      const Dim iterations = symbols_.add_iterations();
      for (BodyWork& body : bodies) body.runs = iterations;
    } else {
      const auto estimate = [&](const BodyWork& body) { return symbols_.estimate(body.multiply_adds); };
      const BodyWork* worst = &*std::ranges::max_element(bodies, {}, estimate);
      for (BodyWork& body : bodies) {
        body.runs = &body == worst ? 1 : 0;
        body.is_worst_case = true;
      }
    }
  }

  void add_body(NodeId owner, GraphId body, const Dim& runs) {
    GraphWork& inner = graphs_[body];
    if (!calls_.is_shared(body)) {
      for (const NodeWork& each : std::exchange(inner.nodes, {})) add(owner, each, runs);
      return;
    }
    for (std::size_t i = 0; i < inner.sums.size(); ++i) {
      if (!inner.sums.at(i).is_zero()) add(owner, {owner, static_cast<Precision>(i), inner.sums.at(i)}, runs);
    }
  }

  /// To the graph that `place` lies in.
  void add(NodeId place, const NodeWork& work, const Dim& runs) {
    std::optional<Amount> count = work.multiply_adds.times(runs);
    GraphWork& own = graphs_[index_.graph_of(place)];
    Amount& sum = own.sums.at(static_cast<std::size_t>(work.precision));
    // Calls of calls can double a formula at each level.
    constexpr std::size_t most_parts = 1000;
    if (!count || sum.parts().size() > most_parts) {
      leave_out(work.node, Uncounted::Reason::unknown_shape);
      return;
    }
    sum += *count;
    own.nodes.push_back({work.node, work.precision, *std::move(count)});
  }

  void leave_out(NodeId node, Uncounted::Reason reason) { work_.uncounted.push_back({node, reason}); }

  const Analysis& analysis_;
  const Index& index_;
  const CostRules& rules_;
  const CallSites& calls_;
  CostSymbols& symbols_;
  const Task& task_;
  IdVector<GraphId, GraphWork> graphs_;
  Work work_;
};

}  // namespace

Work count_work(const Analysis& analysis, const CostRules& rules, const CallSites& calls,
                CostSymbols& symbols, const Task& task) {
  return WorkCounter(analysis, rules, calls, symbols, task).run();
}

}  // namespace graphlens
