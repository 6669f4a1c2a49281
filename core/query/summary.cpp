#include "core/query/summary.h"

#include <algorithm>
#include <limits>

#include "core/analysis/analysis.h"
#include "core/ops/dialect.h"

namespace graphlens {
namespace {

/// Dims are not yet trusted, so sums may be absurd; they must not wrap.
void add_capped(std::uint64_t& sum, std::uint64_t term) {
  sum += std::min(term, std::numeric_limits<std::uint64_t>::max() - sum);
}

void count_ops(const Index& index, ModelSummary& summary) {
  std::map<std::string_view, std::size_t> ops;
  for (const GraphId graph : index.graphs()) {
    if (index[graph].function != nullptr && !index[graph].function->is_detached_graph) continue;
    if (graph != main_graph) ++summary.subgraphs;
    summary.nodes += index[graph].nodes.size();
    for (const NodeId node : index[graph].nodes) ++ops[index[node].op.text()];
  }
  for (const auto& [op, count] : ops) summary.ops.emplace(op, count);
}

void count_weights(const Index& index, std::size_t largest_count, ModelSummary& summary) {
  std::vector<Weight>& largest = summary.largest_weights;
  for (const ValueId value : index.values()) {
    const auto weight = Weight::of(index, value);
    if (!weight) continue;
    const std::uint64_t bytes = weight->bytes();
    ++summary.weights;
    add_capped(summary.parameters, weight->elements());
    add_capped(summary.weight_bytes, bytes);
    largest.insert(std::ranges::upper_bound(largest, bytes, std::greater<>(), &Weight::bytes), *weight);
    if (largest.size() > largest_count) largest.pop_back();
  }
}

}  // namespace

ModelSummary summarise_model(const Index& index, std::size_t largest_count) {
  ModelSummary summary;
  count_ops(index, summary);
  count_weights(index, largest_count, summary);
  return summary;
}

void count_unstored_weights(const Analysis& analysis, ModelSummary& summary) {
  const Index& index = analysis.index();
  for (const NodeId node : index.nodes()) {
    if (index.outputs(node).empty()) continue;
    const ValueId value = index.outputs(node)[0];
    const auto is_argument = [](const Attribute& attribute) { return !attribute.reference.empty(); };
    const bool is_left_out = index.is_literal(node) && !Weight::of(index, value) &&
                             std::ranges::none_of(index[node].attributes, is_argument);
    if (index.role(node) != NodeRole::variable && !is_left_out) continue;
    const Type& type = analysis.type(value).element ? *analysis.type(value).element : analysis.type(value);
    const auto dims = type.shape && type.dtype != DType::resource ? numbers_of(*type.shape) : std::nullopt;
    if (!dims) continue;
    ++summary.weights;
    add_capped(summary.parameters, static_cast<std::uint64_t>(element_count(*dims).value_or(0)));
    add_capped(summary.weight_bytes, raw_size({.dims = *dims, .dtype = type.dtype}).value_or(0));
  }
}

}  // namespace graphlens
