#include "core/cost/memory.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/sizes.h"
#include "core/index/interface.h"
#include "core/index/order.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

/// The sums of live bytes that no other is proved to reach at all sizes of 1 or more.
class Frontier {
 public:
  struct Entry {
    LiveBytes live;
    double estimate = 0;
  };

  explicit Frontier(const CostSymbols& symbols) : symbols_(&symbols) {}

  /// False if there was no room for it.
  bool offer(NodeId node, const Dim& bytes) {
    constexpr std::size_t most_entries = 32;
    if (!seen_.insert(bytes.hash()).second) return true;
    const Entry offered{{node, bytes}, symbols_->estimate(bytes)};
    if (std::ranges::any_of(entries_, [&](const Entry& known) { return reaches(known, offered); }))
      return true;
    std::erase_if(entries_, [&](const Entry& known) { return reaches(offered, known); });
    entries_.insert(std::ranges::upper_bound(entries_, offered.estimate, std::greater<>(), &Entry::estimate),
                    offered);
    if (entries_.size() <= most_entries) return true;
    entries_.pop_back();
    return false;
  }

  /// The greatest estimate first.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  static bool reaches(const Entry& high, const Entry& low) {
    if (high.estimate < low.estimate) return false;
    const auto from_one = [](std::string_view name) { return Dim::symbol(name) + 1; };
    return provably_at_most(0, (high.live.bytes - low.live.bytes).substitute(from_one));
  }

  const CostSymbols* symbols_;
  std::vector<Entry> entries_;
  std::unordered_set<std::uint64_t> seen_;
};

class PeakFinder {
 public:
  PeakFinder(const Analysis& analysis, const CostRules& rules, const CostSymbols& symbols, const Task& task)
      : analysis_(analysis),
        index_(analysis.index()),
        rules_(rules),
        symbols_(symbols),
        task_(task),
        sources_(find_value_sources(analysis)),
        frontiers_(index_.graphs().size()),
        readers_left_(index_.values().size()),
        held_(index_.values().size(), 0) {}

  Peak run() && {
    for (const Frontier::Entry& entry : frontier_of(main_graph, 0).entries())
      peak_.candidates.push_back(entry.live);
    return std::move(peak_);
  }

 private:
  /// Without the inputs of any graph but the main one: whoever runs it holds those.
  const Frontier& frontier_of(GraphId graph, std::size_t depth) {
    std::optional<Frontier>& slot = frontiers_[graph];
    if (slot) return *slot;
    // A recursive call finds it empty.
    slot.emplace(symbols_);
    if (depth <= limits::nesting + limits::call_depth) slot = walk(graph, depth);
    return *slot;
  }

  Frontier walk(GraphId graph, std::size_t depth) {
    std::vector<NodeId> order = order_nodes(index_, graph).nodes;
    std::erase_if(order, [&](NodeId node) { return !analysis_.sizes().is_run(node); });
    for (const NodeId node : order) for_each_read(node, [&](ValueId value) { ++readers_left_[value]; });
    for (const ValueId output : outputs_of(index_, graph)) {
      if (output && index_[output].graph == graph) ++readers_left_[output];
    }

    Frontier frontier(symbols_);
    Dim live = 0;
    if (graph == main_graph) {
      for (const ValueId input : inputs_of(index_, graph)) {
        if (readers_left_[input] > 0) allocate(input, live);
      }
      offer(frontier, {}, live);
    }
    for (const NodeId node : order) {
      task_.throw_if_cancelled();
      if (index_.role(node) == NodeRole::input || index_.role(node) == NodeRole::output) continue;
      offer_bodies(frontier, node, live, depth);
      for (const ValueId output : index_.outputs(node)) allocate(output, live);
      offer(frontier, node, live);
      for_each_read(node, [&](ValueId value) {
        if (--readers_left_[value] == 0) release(value, live);
      });
      for (const ValueId output : index_.outputs(node)) {
        if (readers_left_[output] == 0) release(output, live);
      }
    }
    return frontier;
  }

  void offer_bodies(Frontier& frontier, NodeId node, const Dim& live, std::size_t depth) {
    for (const GraphId body : bodies_of(analysis_, node)) {
      if (symbols_.resolve(rules_.runs(analysis_, node, body)).is(0)) continue;
      for (const Frontier::Entry& inner : frontier_of(body, depth + 1).entries())
        offer(frontier, inner.live.node, live + inner.live.bytes);
    }
  }

  void offer(Frontier& frontier, NodeId node, const Dim& bytes) {
    if (!bytes.is_known() || !frontier.offer(node, bytes)) ++peak_.unknown_values;
  }

  /// Of the node's own graph.
  template <class Visit>
  void for_each_read(NodeId node, Visit visit) const {
    for (const std::span<const ValueId> values : {index_.inputs(node), index_.captures(node)}) {
      for (const ValueId value : values) {
        if (value && index_[value].graph == index_.graph_of(node)) visit(value);
      }
    }
  }

  void allocate(ValueId value, Dim& live) {
    if (!is_activation(value)) return;
    const Dim& bytes = bytes_of_value(value);
    if (Dim sum = live + bytes; sum.is_known()) {
      live = std::move(sum);
      held_[value] = bytes;
    } else {
      ++peak_.unknown_values;
    }
  }

  void release(ValueId value, Dim& live) {
    if (!held_[value].is(0)) live = live - std::exchange(held_[value], 0);
  }

  [[nodiscard]] bool is_activation(ValueId value) const {
    const Type& type = analysis_.type(value);
    if (index_[value].name.empty() || sources_[value] == ValueSource::weights ||
        type.dtype == DType::resource)
      return false;
    const std::size_t rank_of_shapes = is_float(type.dtype) ? 0 : 1;
    return sources_[value] == ValueSource::data || !type.shape || type.shape->size() > rank_of_shapes;
  }

  const Dim& bytes_of_value(ValueId value) {
    // Values that are alike share their fact.
    const Type& type = analysis_.type(value);
    const auto [entry, is_new] = bytes_by_type_.try_emplace(&type);
    if (const std::int64_t bits = bits_of(type.dtype); is_new && type.is_tensor() && type.shape && bits > 0) {
      const Dim elements = symbols_.resolve(product(*type.shape));
      entry->second = bits % 8 == 0 ? elements * (bits / 8) : ceil_div(elements * bits, 8);
    }
    return entry->second;
  }

  const Analysis& analysis_;
  const Index& index_;
  const CostRules& rules_;
  const CostSymbols& symbols_;
  const Task& task_;
  IdVector<ValueId, ValueSource> sources_;
  IdVector<GraphId, std::optional<Frontier>> frontiers_;
  IdVector<ValueId, std::uint32_t> readers_left_;
  IdVector<ValueId, Dim> held_;
  std::unordered_map<const Type*, Dim> bytes_by_type_;
  Peak peak_;
};

}  // namespace

Peak find_peak(const Analysis& analysis, const CostRules& rules, const CostSymbols& symbols,
               const Task& task) {
  return PeakFinder(analysis, rules, symbols, task).run();
}

}  // namespace graphlens
