#include "core/cost/weights.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "core/analysis/sizes.h"
#include "core/query/weight.h"

namespace graphlens {
namespace {

void add_capped(std::uint64_t& sum, std::uint64_t term) {
  sum += std::min(term, std::numeric_limits<std::uint64_t>::max() - sum);
}

/// Of a weight of which only the type is known: a variable, or a literal that the file leaves out.
std::optional<WeightCost> unstored_weight(const Analysis& analysis, ValueId value) {
  const Index& index = analysis.index();
  const NodeId node = index[value].producer;
  if (!node || index.outputs(node)[0] != value) return std::nullopt;
  const auto is_argument = [](const Attribute& attribute) { return !attribute.reference.empty(); };
  const bool is_left_out =
      index.is_literal(node) && std::ranges::none_of(index[node].attributes, is_argument);
  if (index.role(node) != NodeRole::variable && !is_left_out) return std::nullopt;
  const Type& type = analysis.type(value).element ? *analysis.type(value).element : analysis.type(value);
  const auto dims = type.shape && type.dtype != DType::resource ? numbers_of(*type.shape) : std::nullopt;
  if (!dims) return std::nullopt;
  return WeightCost{value, type.dtype, *dims, static_cast<std::uint64_t>(element_count(*dims).value_or(0)),
                    raw_size({.dims = *dims, .dtype = type.dtype}).value_or(0)};
}

class OwnerFinder {
 public:
  OwnerFinder(const Analysis& analysis, const CallSites& calls)
      : analysis_(analysis),
        index_(analysis.index()),
        calls_(calls),
        sources_(find_value_sources(analysis)),
        found_(index_.values().size()) {}

  NodeId owner_of(ValueId value) {
    const NodeId node = best_reader(value, 0).node;
    return node ? calls_.charged_for(node) : node;
  }

 private:
  struct Reader {
    /// The greater, the better its claim.
    enum class Claim : std::uint8_t { none, is_not_run, reads_no_data, reads_data };

    Claim claim = Claim::none;
    NodeId node;
  };

  Reader best_reader(ValueId value, std::size_t depth) {
    constexpr std::size_t furthest = 32;
    if (found_[value] || depth == furthest) return found_[value].value_or(Reader());
    Reader best = found_[value].emplace();
    for (const Use& use : index_.uses(value)) {
      if (const Reader reader = follow(use, depth); reader.claim > best.claim) best = reader;
      if (best.claim == Reader::Claim::reads_data) break;
    }
    found_[value] = best;
    return best;
  }

  Reader follow(Use use, std::size_t depth) {
    using enum Reader::Claim;
    if (!analysis_.sizes().is_run(use.node)) return {is_not_run, use.node};
    const auto outputs = index_.outputs(use.node);
    const ValueSource source = outputs.empty() ? ValueSource::shapes : sources_[outputs[0]];
    const Reader own{source == ValueSource::data ? reads_data : reads_no_data, use.node};
    ValueId next = source == ValueSource::weights ? outputs[0] : ValueId();
    if (const Function* function = analysis_.called_once(use.node)) {
      const GraphId body = index_.body_of(*function);
      if (!calls_.is_shared(body) && !function->has_list_ports && use.slot < index_[body].inputs.size())
        next = index_[body].inputs[use.slot];
    }
    const Reader further = next ? best_reader(next, depth + 1) : Reader();
    return further.claim >= own.claim ? further : own;
  }

  const Analysis& analysis_;
  const Index& index_;
  const CallSites& calls_;
  IdVector<ValueId, ValueSource> sources_;
  IdVector<ValueId, std::optional<Reader>> found_;
};

}  // namespace

void WeightTotals::add(const WeightCost& weight) {
  ++weights;
  add_capped(parameters, weight.parameters);
  add_capped(bytes, weight.bytes);
}

std::vector<WeightCost> list_weights(const Analysis& analysis, const CostRules& rules) {
  const Index& index = analysis.index();
  std::vector<WeightCost> weights;
  for (const ValueId value : index.values()) {
    if (const auto stored = Weight::of(index, value)) {
      const Tensor tensor = stored->tensor();
      WeightCost& weight =
          weights.emplace_back(value, tensor.dtype, std::vector(std::from_range, tensor.dims),
                               stored->elements(), stored->bytes());
      if (const auto uses = index.uses(value); !uses.empty())
        weight.parameters =
            rules.packed_parameters(index, uses.front(), weight.parameters).value_or(weight.parameters);
    } else if (auto unstored = unstored_weight(analysis, value)) {
      weights.push_back(*std::move(unstored));
    }
  }
  return weights;
}

WeightTotals total_of(std::span<const WeightCost> weights) {
  WeightTotals totals;
  for (const WeightCost& weight : weights) totals.add(weight);
  return totals;
}

std::vector<const WeightCost*> largest_of(std::span<const WeightCost> weights, std::size_t count) {
  std::vector<const WeightCost*> largest;
  for (const WeightCost& weight : weights) {
    largest.insert(std::ranges::upper_bound(largest, weight.bytes, std::greater<>(), &WeightCost::bytes),
                   &weight);
    if (largest.size() > count) largest.pop_back();
  }
  return largest;
}

std::vector<NodeId> find_weight_owners(const Analysis& analysis, const CallSites& calls,
                                       std::span<const WeightCost> weights) {
  OwnerFinder finder(analysis, calls);
  std::vector<NodeId> owners;
  owners.reserve(weights.size());
  for (const WeightCost& weight : weights) owners.push_back(finder.owner_of(weight.value));
  return owners;
}

}  // namespace graphlens
