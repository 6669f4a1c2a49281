#include "core/run/remedy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "core/run/agreement.h"
#include "core/run/node_pairs.h"
#include "core/run/parts.h"

namespace graphlens {
namespace {

// Each group costs a run of the old model.
constexpr std::size_t first_groups = 12;
constexpr std::size_t most_group_runs = 36;
/// A rounding that has this share of the weights at stake, as an embedding's does, is judged alone.
constexpr double heavy_share = 0.25;
/// The share of the allowed error that a remedy may use. Other inputs will give a little more.
constexpr double remedy_margin = 0.8;

/// A value or a weight of the old model that the new one quantizes and dequantizes.
struct Rounding {
  ValueId old_value;
  /// The new model's, after both.
  ValueId value;
  /// The old model's nodes that must all be left in float to be rid of it; the one that is blamed comes
  /// first.
  std::vector<NodeId> nodes;
  /// What it does to the value itself.
  Deviation deviation;
  std::vector<std::int64_t> dims;
  /// The share of all quantized weights that those nodes read.
  double weight_share = 0;
};

using Roundings = std::vector<Rounding*>;

/// Whether the value is a float that conversions with constant scales have made.
bool is_dequantized(const Program& program, ValueId value) {
  const Index& index = program.index();
  const NodeId last = index[value].producer;
  if (!last || !program.is_needed(last) || !is_quantization(program, last) ||
      std::ranges::any_of(index.uses(value), [&](Use use) { return is_quantization(program, use.node); }))
    return false;
  for (const ValueId source = unconverted(program, value); value != source;
       value = index.inputs(index[value].producer).front()) {
    const auto is_computed = [&](ValueId input) { return input && program.constant(input) == nullptr; };
    if (std::ranges::any_of(index.inputs(index[value].producer).subspan(1), is_computed)) return false;
  }
  return true;
}

/// Runs the old model with some of the new one's roundings.
class RoundingSimulator {
 public:
  RoundingSimulator(Program& before, Program& after, const ValuePairs& pairs)
      : before_(before), after_(after), pairs_(pairs), successors_(before.index().nodes().size()) {
    for (const NodeId node : after.index().nodes()) {
      if (pairs.predecessor(node)) successors_[pairs.predecessor(node)] = node;
    }
    for (const ValueId value : after.index().values()) {
      const ValueId old_value = is_dequantized(after, value) ? old_value_of(value) : ValueId();
      if (old_value && is_float(before.analysis().type(old_value).dtype))
        roundings_.try_emplace(old_value, old_value, value, nodes_around(old_value));
    }
    weigh();
  }

  [[nodiscard]] Roundings roundings() {
    Roundings all;
    for (auto& [value, rounding] : roundings_) all.push_back(&rounding);
    return all;
  }

  [[nodiscard]] NodeId successor(NodeId old_node) const { return successors_[old_node]; }
  [[nodiscard]] bool reads(NodeId old_node, const Rounding& rounding) const {
    return std::ranges::contains(before_.index().inputs(old_node), rounding.old_value);
  }

  Run run(const InputValues& inputs, std::span<Rounding* const> applied) {
    std::map<ValueId, const Rounding*> by_value;
    for (const Rounding* rounding : applied) by_value.emplace(rounding->old_value, rounding);
    return run(inputs, [&](ValueId value, const ValuePtr& held) {
      return by_value.contains(value) ? rounded(*by_value.at(value), held) : held;
    });
  }

  /// Sets each rounding's own `deviation`.
  void measure(const InputValues& inputs) {
    run(inputs, [&](ValueId value, const ValuePtr& held) {
      if (const auto found = roundings_.find(value); found != roundings_.end()) {
        Rounding& rounding = found->second;
        rounding.deviation =
            before_.runtime().deviation(*held, *rounded(rounding, held), {.masks_may_change = true}, nullptr);
        rounding.dims = held->dims;
      }
      return held;
    });
  }

 private:
  /// 0 unless it is a quantized weight.
  [[nodiscard]] double weight_size(ValueId value) const {
    const Tensor* weight = roundings_.contains(value) ? before_.constant(value) : nullptr;
    return weight != nullptr ? static_cast<double>(element_count(weight->dims).value_or(0)) : 0;
  }

  void weigh() {
    double total = 1;
    for (const auto& [value, rounding] : roundings_) total += weight_size(value);
    for (auto& [value, rounding] : roundings_) {
      for (const NodeId node : rounding.nodes) {
        for (const ValueId input : before_.index().inputs(node))
          rounding.weight_share += weight_size(input) / total;
      }
    }
  }

  [[nodiscard]] ValueId old_value_of(ValueId value) const {
    const Index& index = after_.index();
    const ValueId source = unconverted(after_, value);
    if (const Tensor* weight = after_.constant(source)) {
      for (const Use use : index.uses(value)) {
        const NodeId reader = pairs_.predecessor(use.node);
        if (!reader || use.slot >= before_.index().inputs(reader).size()) continue;
        const ValueId read = before_.index().inputs(reader)[use.slot];
        const Tensor* old_weight = read ? before_.constant(read) : nullptr;
        if (old_weight != nullptr && std::ranges::equal(old_weight->dims, weight->dims)) return read;
      }
      return {};
    }
    // Of two, the second is that of swapped operands.
    const std::vector<ValueId>& partners = pairs_.partners(value).values;
    return partners.empty() ? ValueId() : partners.back();
  }

  [[nodiscard]] std::vector<NodeId> nodes_around(ValueId old_value) const {
    const Index& index = before_.index();
    std::vector<NodeId> nodes;
    if (const NodeId producer = index[old_value].producer;
        producer && before_.constant(old_value) == nullptr) {
      // A quantizer drops a Relu, whose work the rounding does for the node before it.
      const ValueId input = index.inputs(producer).empty() ? ValueId() : index.inputs(producer).front();
      if (!successors_[producer] && input && index[input].producer) nodes.push_back(index[input].producer);
      nodes.push_back(producer);
    }
    for (const Use use : index.uses(old_value)) {
      if (!before_.reads_only_shape(use.node)) nodes.push_back(use.node);
    }
    return nodes;
  }

  /// What the new model's conversions up to `value` make of `held`. A weight comes from that model.
  ValuePtr converted(ValueId value, ValueId source, const ValuePtr& held) {
    if (value == source) return after_.constant(source) != nullptr ? after_.weight(source) : held;
    const NodeId node = after_.index()[value].producer;
    const std::span<const ValueId> read = after_.index().inputs(node);
    Values inputs{converted(read.front(), source, held)};
    for (const ValueId input : read.subspan(1)) inputs.push_back(input ? after_.weight(input) : nullptr);
    return after_.recompute({node, &after_.index()[node]}, inputs).front();
  }

  ValuePtr rounded(const Rounding& rounding, const ValuePtr& held) {
    return after_.convert(converted(rounding.value, unconverted(after_, rounding.value), held), held->dtype);
  }

  Run run(InputValues inputs, const std::function<ValuePtr(ValueId, const ValuePtr&)>& replace) {
    const Index& index = before_.index();
    for (auto& [input, held] : inputs) held = replace(input, held);
    return before_.run(std::move(inputs), [&](const Step& step) {
      Values read(std::from_range, step.inputs);
      for (const auto [value, held] : std::views::zip(index.inputs(step.node), read)) {
        if (step.is_computed && held && before_.constant(value) != nullptr) held = replace(value, held);
      }
      if (!std::ranges::equal(read, step.inputs))
        std::ranges::copy(before_.recompute(step, read), step.outputs.begin());
      for (std::size_t slot = 0; slot < step.outputs.size(); ++slot) {
        if (step.outputs[slot])
          step.outputs[slot] = replace(index.outputs(step.node)[slot], step.outputs[slot]);
      }
    });
  }

  Program& before_;
  Program& after_;
  const ValuePairs& pairs_;
  IdVector<NodeId, NodeId> successors_;
  std::map<ValueId, Rounding> roundings_;
};

/// Roundings whose harm was measured together.
struct RoundingGroup {
  std::span<Rounding* const> members;
  double harm = 0;
  /// What is lost by leaving them in float: their share of the roundings, and of the weights.
  double cost = 0;

  /// Independent errors add up as their squares do.
  [[nodiscard]] double share() const { return harm / std::sqrt(static_cast<double>(members.size())); }
  [[nodiscard]] double urgency() const { return harm * harm / cost; }
};

class RemedySearch {
 public:
  RemedySearch(Program& before, Program& after, const ValuePairs& pairs, const RemedyOptions& options)
      : runtime_(before.runtime()),
        options_(options),
        goal_(remedy_margin * std::min(options.allowed_error, options.error)),
        simulator_(before, after, pairs),
        all_(simulator_.roundings()) {}

  std::optional<Remedy> search() {
    if (all_.empty()) return std::nullopt;
    // Where the roundings do not account for the difference, nothing follows from them.
    const double simulated = outcome_of(options_.worst, all_).deviation.judged_error();
    if (std::abs(simulated - options_.error) > options_.error / 4) return std::nullopt;
    simulator_.measure(options_.worst.runs.front().inputs);
    rank_groups();

    std::size_t too_few = 0;
    std::size_t enough = groups_.size();
    std::optional<Remedy> best;
    while (too_few + 1 < enough) {
      const std::size_t count = std::midpoint(too_few, enough);
      std::optional<Remedy> remedy = without_first(count);
      (remedy ? enough : too_few) = count;
      if (remedy) best = std::move(remedy);
    }
    return best ? best : without_first(enough);
  }

 private:
  struct Outcome {
    /// Of the output that differs most.
    Deviation deviation{.has_same_shape = true};
    bool is_within = true;
  };

  Outcome outcome_of(const Trial& trial, std::span<Rounding* const> applied) {
    const Run& was = trial.runs.front();
    const Run now = simulator_.run(was.inputs, applied);
    if (now.failure) return {{}, false};
    Outcome outcome;
    for (std::size_t position = 0; position < was.outputs.size(); ++position) {
      const RuntimeValue& output = *now.outputs[position];
      const Deviation deviation = deviation_from_output(runtime_, was, position, output, options_.tolerance);
      outcome.is_within &=
          deviation.judged_error() <= goal_ &&
          elements_agree(runtime_, *was.outputs[position], output, deviation, options_.tolerance);
      if (deviation.judged_error() > outcome.deviation.judged_error()) outcome.deviation = deviation;
    }
    return outcome;
  }

  void add_group(std::span<Rounding* const> members) {
    RoundingGroup group{members, outcome_of(options_.worst, members).deviation.judged_error()};
    for (const Rounding* member : members)
      group.cost += (1 / static_cast<double>(all_.size())) + member->weight_share;
    groups_.insert(
        std::ranges::upper_bound(groups_, group.urgency(), std::greater(), &RoundingGroup::urgency), group);
  }

  /// Like errors tend to do like harm, so they start in one group. The groups that must go are then halved,
  /// to find the members that need not.
  void rank_groups() {
    std::ranges::stable_sort(all_, std::greater(),
                             [](const Rounding* each) { return each->deviation.error(); });
    const std::span<Rounding* const> light = std::ranges::stable_partition(
        all_, [](const Rounding* each) { return each->weight_share > heavy_share; });
    for (std::size_t at = 0; at < all_.size() - light.size(); ++at) add_group(std::span(all_).subspan(at, 1));
    const std::size_t size = all_.size() <= most_group_runs ? 1 : (light.size() / first_groups) + 1;
    for (std::size_t at = 0; at < light.size(); at += size)
      add_group(light.subspan(at, std::min(size, light.size() - at)));
    for (std::size_t runs = groups_.size(); runs + 2 <= most_group_runs; runs += 2) {
      auto harmless = groups_.end();
      for (double squares = 0; harmless != groups_.begin(); --harmless) {
        squares += std::pow(std::prev(harmless)->harm, 2);
        if (squares > goal_ * goal_) break;
      }
      const auto gain = [&](const RoundingGroup& group) {
        return static_cast<double>(group.members.size() - 1) / std::max(group.harm, goal_);
      };
      const auto next = std::ranges::max_element(groups_.begin(), harmless, {}, gain);
      if (next == harmless || next->members.size() == 1) return;
      const std::span<Rounding* const> members = next->members;
      groups_.erase(next);
      add_group(members.first(members.size() / 2));
      add_group(members.subspan(members.size() / 2));
    }
  }

  [[nodiscard]] Culprit culprit_of(NodeId old_node, const Rounding& rounding,
                                   const RoundingGroup& group) const {
    return {.node = simulator_.successor(old_node),
            .old_node = old_node,
            .value = rounding.value,
            .deviation = rounding.deviation,
            .dims = rounding.dims,
            .harm = group.share(),
            .is_reader = simulator_.reads(old_node, rounding),
            .is_estimate = group.members.size() > 1};
  }

  /// Nothing if leaving the nodes of these groups in float is not enough.
  std::optional<Remedy> without_first(std::size_t count) {
    Remedy remedy{.quantized = all_.size(), .deviation{.has_same_shape = true}};
    std::set<NodeId> in_float;
    for (const RoundingGroup& group : std::span(groups_).first(count)) {
      for (const Rounding* rounding : group.members) {
        for (const NodeId node : rounding->nodes) {
          if (!in_float.insert(node).second) continue;
          remedy.nodes.push_back(node);
          if (simulator_.successor(node)) remedy.culprits.push_back(culprit_of(node, *rounding, group));
        }
      }
    }
    Roundings left = all_;
    std::erase_if(left, [&](const Rounding* rounding) {
      return std::ranges::all_of(rounding->nodes, [&](NodeId node) { return in_float.contains(node); });
    });
    remedy.still_quantized = left.size();
    for (const Trial& trial : options_.trials) {
      const Outcome outcome = outcome_of(trial, left);
      if (!outcome.is_within) return std::nullopt;
      if (outcome.deviation.error() > remedy.deviation.error()) remedy.deviation = outcome.deviation;
    }
    return remedy;
  }

  Runtime& runtime_;
  const RemedyOptions& options_;
  double goal_;
  RoundingSimulator simulator_;
  Roundings all_;
  /// The most harmful for their cost first.
  std::vector<RoundingGroup> groups_;
};

}  // namespace

std::optional<Remedy> find_remedy(Program& before, Program& after, const ValuePairs& pairs,
                                  const RemedyOptions& options) {
  // A model that is quantized already is not made from one in float.
  if (std::ranges::any_of(before.index().nodes(), [&](NodeId node) { return is_quantization(before, node); }))
    return std::nullopt;
  try {
    return RemedySearch(before, after, pairs, options).search();
  } catch (const RuntimeRefusal&) {
    // The old model's input does not fit the new one's conversions.
    return std::nullopt;
  }
}

void add_culprits_of(const Remedy& remedy, std::vector<Culprit>& culprits) {
  for (const Culprit& culprit : remedy.culprits) {
    if (!std::ranges::contains(culprits, culprit.node, &Culprit::node)) culprits.push_back(culprit);
  }
  std::ranges::stable_sort(culprits, std::greater(), &Culprit::harm);
}

}  // namespace graphlens
