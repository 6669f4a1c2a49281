#include "core/cost/cost.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/analysis/sizes.h"
#include "core/cost/modules.h"
#include "core/index/labels.h"
#include "core/passes/pipeline.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

/// Formulas need a symbol for each open size of an input, and one that Python can read.
AnalysisPtr with_named_sizes(AnalysisPtr analysis, const Task& task) {
  const auto is_named = [](const SizeSymbol& symbol) { return symbol.name == symbol.written; };
  if (std::ranges::all_of(analysis->sizes().symbols(), is_named)) return analysis;
  AnalysisOptions options = analysis->options();
  const SizeSymbols found = find_size_symbols(analysis->index(), options);
  for (const OpenInput& input : found.inputs) {
    std::erase_if(options.input_shapes, [&](const InputShape& shape) { return shape.name == input.name; });
    options.input_shapes.emplace_back(input.name, input.symbolic);
  }
  for (AskedSize& asked : options.dims) {
    const auto symbol = std::ranges::find(found.symbols, asked.symbol, &SizeSymbol::written);
    if (symbol != found.symbols.end()) asked.symbol = symbol->name;
  }
  return std::make_shared<const Analysis>(analysis->shared_model(), std::move(options), analysis.get(), task);
}

constexpr std::size_t most_inlined_nodes = 200'000;

/// Stops counting soon after `most_inlined_nodes`.
void count_inlined_nodes(const Analysis& analysis, GraphId graph, std::size_t depth, std::size_t& count) {
  count += depth > limits::call_depth ? most_inlined_nodes : analysis.index()[graph].nodes.size();
  for (const NodeId node : analysis.index()[graph].nodes) {
    for (const GraphId body : bodies_of(analysis, node)) {
      if (count < most_inlined_nodes) count_inlined_nodes(analysis, body, depth + 1, count);
    }
  }
}

/// Gives each node its group, which it makes when it is first needed.
class GroupTable {
 public:
  GroupTable(const Analysis& analysis, const CallSites& calls, Grouping grouping,
             std::optional<std::size_t> depth)
      : index_(analysis.index()), grouping_(grouping) {
    if (grouping == Grouping::module) modules_ = find_modules(analysis, calls, depth);
  }

  CostGroup& operator[](NodeId node) {
    const auto [entry, is_new] = groups_.try_emplace(key_of(node));
    if (is_new)
      entry->second = {.name = name_of_group(node), .node = grouping_ == Grouping::node ? node : NodeId()};
    return entry->second;
  }

  std::vector<CostGroup> take() {
    return {std::from_range, groups_ | std::views::values | std::views::as_rvalue};
  }

 private:
  [[nodiscard]] std::size_t key_of(NodeId node) const {
    if (!node || grouping_ == Grouping::node) return node.index();
    return grouping_ == Grouping::op ? index_[node].op.id() : modules_.of[node];
  }

  [[nodiscard]] std::string name_of_group(NodeId node) const {
    if (!node) return "(unread weights)";
    const Node& record = index_[node];
    if (grouping_ == Grouping::op) return std::string(record.op.text());
    if (grouping_ == Grouping::node)
      return record.name.empty() ? id_of(index_, node) : std::string(record.name.text());
    return modules_.of[node] == 0 ? "(top level)" : modules_.names[modules_.of[node]];
  }

  const Index& index_;
  Grouping grouping_;
  Modules modules_;
  std::map<std::size_t, CostGroup> groups_;
};

}  // namespace

Cost::Cost(AnalysisPtr analysis, const CostRules& rules, const Backend& backend, Task task)
    : analysis_(with_named_sizes(std::move(analysis), task)),
      rules_(&rules),
      backend_(&backend),
      task_(std::move(task)),
      calls_(*analysis_),
      symbols_(*analysis_),
      weights_(list_weights(*analysis_, rules)),
      work_(count_work(*analysis_, rules, calls_, symbols_, task_)) {
  if (!work_.uncounted.empty()) count_again_inlined();
}

Cost::~Cost() = default;

/// In a function, a shape is known only if all calls agree on it. Null if inlining would not help, or cannot
/// be done.
const Analysis* Cost::inlined() {
  if (!inlining_) {
    if (!calls_.has_shared() || !analysis_->model().syntax_errors.empty()) return nullptr;
    const std::vector<const Pass*> passes = passes_of(*backend_);
    const auto pass = std::ranges::find(passes, "inline-functions", &Pass::name);
    std::size_t nodes = 0;
    count_inlined_nodes(*analysis_, main_graph, 0, nodes);
    if (pass == passes.end() || nodes >= most_inlined_nodes) return nullptr;
    inlining_ = std::make_unique<Pipeline>(analysis_, *backend_, task_);
    inlining_->run(call_of(**pass));
  }
  return inlining_->result() != analysis_ ? inlining_->result().get() : nullptr;
}

NodeId Cost::origin_of(NodeId inlined_node) const {
  return inlined_node ? inlining_->origins().first_of(inlining_->result()->index()[inlined_node]) : NodeId();
}

void Cost::count_again_inlined() {
  const Analysis* flat = inlined();
  if (flat == nullptr) return;
  symbols_ = CostSymbols(*analysis_);
  work_ = count_work(*flat, *rules_, CallSites(*flat), symbols_, task_);
  for (NodeWork& each : work_.nodes) each.node = origin_of(each.node);
  for (Uncounted& each : work_.uncounted) each.node = origin_of(each.node);
  for (BodyWork& each : work_.bodies) each.owner = origin_of(each.owner);
}

Peak Cost::peak() {
  Peak found = find_peak(*analysis_, *rules_, symbols_, task_);
  const Analysis* flat = found.unknown_values > 0 ? inlined() : nullptr;
  if (flat == nullptr) return found;
  found = find_peak(*flat, *rules_, symbols_, task_);
  for (LiveBytes& each : found.candidates) each.node = origin_of(each.node);
  return found;
}

std::vector<CostGroup> Cost::groups(Grouping grouping, std::optional<std::size_t> depth) const {
  GroupTable table(*analysis_, calls_, grouping, depth);
  const std::vector<NodeId> owners = find_weight_owners(*analysis_, calls_, weights_);
  for (std::size_t i = 0; i < weights_.size(); ++i) table[owners[i]].weights.add(weights_[i]);
  for (const NodeWork& each : work_.nodes) table[each.node].multiply_adds += each.multiply_adds;
  for (const Uncounted& each : work_.uncounted)
    table[each.node ? calls_.charged_for(each.node) : each.node].is_incomplete = true;
  std::vector<CostGroup> groups = table.take();
  if (grouping == Grouping::module) return groups;

  // By the greater of a group's two shares.
  const double all_work = std::max(symbols_.estimate(work_.total), 1.0);
  const double all_bytes = std::max(static_cast<double>(total_of(weights_).bytes), 1.0);
  std::multimap<double, CostGroup, std::greater<>> ranked;
  for (CostGroup& group : groups) {
    const double share = std::max(symbols_.estimate(group.multiply_adds) / all_work,
                                  static_cast<double>(group.weights.bytes) / all_bytes);
    ranked.emplace(share, std::move(group));
  }
  return {std::from_range, ranked | std::views::values | std::views::as_rvalue};
}

}  // namespace graphlens
