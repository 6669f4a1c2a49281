#include "core/query/multiply_adds.h"

#include <algorithm>
#include <array>

#include "core/ops/dialect.h"
#include "core/ops/evaluate.h"

namespace graphlens {

Dim multiply_adds_by_rule(const Analysis& analysis, NodeId node) {
  constexpr std::array multiplying{"Attention", "Conv", "Einsum", "Gemm",   "GRU",     "LSTM",
                                   "MatMul",    "MoE",  "RNN",    "Search", "XlaCall", "XlaDot"};
  const Index& index = analysis.index();
  const Node& record = index[node];
  const auto is_named = [&](std::string_view kind) { return record.op.text().contains(kind); };
  if (std::ranges::none_of(multiplying, is_named) || is_named("Convert")) return 0;
  std::vector<FactPtr> inputs;
  for (const ValueId value : index.inputs(node))
    inputs.push_back(record.inputs[inputs.size()].empty() ? nullptr : analysis.shared_fact(value));
  OpContext op(record, *analysis.schema(node), record.attributes, inputs, no_subgraphs(),
               {.counts_cost = true});
  return evaluate(op, *index.model().dialect).remarks.multiply_adds;
}

}  // namespace graphlens
