#include "core/query/multiply_adds.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/ops/dialect.h"
#include "core/ops/evaluate.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

class Counter {
 public:
  explicit Counter(const Analysis& analysis)
      : analysis_(analysis), index_(analysis.index()), counts_(index_.graphs().size()) {}

  MultiplyAdds count(GraphId graph, std::size_t depth) {
    if (const auto& known = counts_[graph]) return *known;
    // The count of a recursive call.
    MultiplyAdds unknown{.unknown_ops = 1};
    if (depth > limits::nesting + limits::call_depth) return unknown;
    counts_[graph] = unknown;

    MultiplyAdds sum;
    for (const NodeId node : index_[graph].nodes) add(sum, count(node, depth));
    counts_[graph] = sum;
    return sum;
  }

 private:
  MultiplyAdds count(NodeId node, std::size_t depth) {
    const auto does_some = [&](GraphId graph) {
      const MultiplyAdds body = count(graph, depth + 1);
      return !body.total.is(0) || !body.is_complete();
    };
    if (std::ranges::any_of(index_.subgraphs(node), does_some)) return {.control_flow = 1};
    if (const Function* callee = analysis_.called_once(node))
      return count(index_.body_of(*callee), depth + 1);
    const auto body_does_some = [&](const Function* named) { return does_some(index_.body_of(*named)); };
    if (std::ranges::any_of(analysis_.functions_of(node), body_does_some)) return {.control_flow = 1};
    if (analysis_.schema(node) == nullptr) return {.unknown_ops = 1};
    return {.total = analysis_.model().dialect->multiply_adds(analysis_, node)};
  }

  static void add(MultiplyAdds& sum, const MultiplyAdds& term) {
    sum.unknown_shapes += term.unknown_shapes;
    sum.unknown_ops += term.unknown_ops;
    sum.control_flow += term.control_flow;
    if (term.total.is(0)) return;
    Dim total = sum.total + term.total;
    if (total.is_known()) {
      sum.total = std::move(total);
    } else {
      ++sum.unknown_shapes;
    }
  }

  const Analysis& analysis_;
  const Index& index_;
  IdVector<GraphId, std::optional<MultiplyAdds>> counts_;
};

}  // namespace

Dim multiply_adds_by_rule(const Analysis& analysis, NodeId node) {
  constexpr std::array multiplying{"Attention", "Conv", "Einsum", "Gemm",   "GRU",     "LSTM",
                                   "MatMul",    "MoE",  "RNN",    "Search", "XlaCall", "XlaDot"};
  const Index& index = analysis.index();
  const Node& record = index[node];
  const auto is_named = [&](std::string_view kind) { return record.op.text().contains(kind); };
  if (std::ranges::none_of(multiplying, is_named) || is_named("Convert")) return 0;
  std::vector<FactPtr> inputs;
  // The analysis owns the facts, so these pointers own nothing.
  for (const ValueId value : index.inputs(node))
    inputs.emplace_back(FactPtr(), record.inputs[inputs.size()].empty() ? nullptr : &analysis.fact(value));
  OpContext op(record, *analysis.schema(node), record.attributes, inputs, no_subgraphs(),
               {.counts_cost = true});
  return evaluate(op, *index.model().dialect).remarks.multiply_adds;
}

MultiplyAdds count_multiply_adds(const Analysis& analysis) { return Counter(analysis).count(main_graph, 0); }

}  // namespace graphlens
