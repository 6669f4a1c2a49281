#include "core/analysis/provenance.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "core/index/labels.h"
#include "core/ops/evaluate.h"

namespace graphlens {
namespace {

constexpr std::size_t longest_trace = 2000;

template <class SomeFact>
auto& sizes_of(SomeFact& fact, bool is_element) {
  return is_element ? fact.elements : fact.type.shape;
}

Dim size_at(const Fact& fact, bool is_element, std::size_t position) {
  const Shape& sizes = sizes_of(fact, is_element);
  return sizes && position < sizes->size() ? (*sizes)[position] : Dim();
}

/// Makes each size that equals `size` unknown, and gives their positions.
std::vector<std::size_t> hide(Shape& sizes, const Dim& size) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; sizes && position < sizes->size(); ++position) {
    if ((*sizes)[position] != size) continue;
    positions.push_back(position);
    (*sizes)[position] = {};
  }
  return positions;
}

/// Null where the node omits an input.
std::vector<FactPtr> shared_inputs(const Node& node, const std::vector<Fact>& facts) {
  std::vector<FactPtr> inputs;
  inputs.reserve(facts.size());
  for (std::size_t slot = 0; slot < facts.size(); ++slot)
    inputs.push_back(node.inputs[slot].empty() ? nullptr : share(facts[slot]));
  return inputs;
}

}  // namespace

std::optional<Note> Provenance::explain(NodeId node, Blame blame) {
  const auto inputs = index_.inputs(node);
  if (blame.input >= inputs.size() || !inputs[blame.input]) return std::nullopt;
  const ValueId value = inputs[blame.input];
  const Fact& fact = analysis_.fact(value);
  const Name name = index_[value].name;
  steps_left_in_trace_ = longest_trace;
  switch (blame.aspect) {
    case Blame::Aspect::dtype: return explain_dtype(value);
    case Blame::Aspect::dim:
      if (!size_at(fact, false, blame.axis).is_known()) break;
      return explain_size({value, false, blame.axis});
    case Blame::Aspect::contents:
      if (!fact.elements) break;
      return note_at(value, fmt::format("'{}' = {}", name, to_string(*fact.elements)), true);
    case Blame::Aspect::shape: break;
  }
  return note_at(value, fmt::format("'{}'", name), true);
}

Note Provenance::explain_dtype(ValueId value) {
  const Type& type = analysis_.type(value);
  const std::string what =
      fmt::format("the {} of '{}'", type.is_tensor() ? name_of(type.dtype) : "type", index_[value].name);
  while (const ValueId source = source_of_dtype(value)) {
    if (!take_step()) return note_at(value, what, false);
    value = source;
  }
  return note_at(value, what, true);
}

Note Provenance::explain_size(Spot spot) {
  const Dim size = size_at(analysis_.fact(spot.value), spot.is_element, spot.position);
  const std::string what =
      fmt::format("the {} on axis {} of '{}'", size, spot.position, index_[spot.value].name);
  while (index_[spot.value].producer) {
    if (!take_step()) return note_at(spot.value, what, false);
    const auto source = source_of_size(spot, size);
    if (!source) break;
    spot = *source;
  }
  return note_at(spot.value, what, true);
}

ValueId Provenance::source_of_dtype(ValueId value) const {
  const NodeId node = index_[value].producer;
  const OpSchema* schema = node ? analysis_.schema(node) : nullptr;
  const Port* output =
      schema != nullptr ? schema->output_port(index_.outputs(node).position_of(value)) : nullptr;
  if (output == nullptr || !output->type_parameter || !output->is_homogeneous) return {};
  const auto inputs = index_.inputs(node);
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    const Port* input = port_at(schema->inputs, index_[node].attributes, slot, inputs.size()).port;
    if (input != nullptr && input->type_parameter == output->type_parameter && inputs[slot] &&
        analysis_.type(inputs[slot]).dtype == analysis_.type(value).dtype) {
      return inputs[slot];
    }
  }
  return {};
}

std::optional<Provenance::Spot> Provenance::source_of_size(Spot spot, const Dim& size) const {
  const NodeId node = index_[spot.value].producer;
  const OpSchema* schema = analysis_.schema(node);
  const Node& record = index_[node];
  if (schema == nullptr || record.has_subgraphs) return std::nullopt;

  const auto values = index_.inputs(node);
  std::vector<Fact> facts;
  std::vector<std::pair<std::size_t, Spot>> suspects;
  for (std::size_t slot = 0; slot < values.size(); ++slot) {
    Fact& fact = facts.emplace_back(analysis_.fact(values[slot]));
    for (const std::size_t position : hide(fact.elements, size))
      suspects.emplace_back(slot, Spot{values[slot], true, position});
    // Hiding a size of a tensor whose contents are known would hide those too.
    if (fact.elements && spot.is_element) continue;
    for (const std::size_t position : hide(fact.type.shape, size))
      suspects.emplace_back(slot, Spot{values[slot], false, position});
  }

  const auto yields_size = [&] {
    const std::vector<FactPtr> inputs = shared_inputs(record, facts);
    OpContext context(record, *schema, record.attributes, inputs, no_subgraphs());
    const Outcome outcome = evaluate(context, *index_.model().dialect);
    return size_at(*outcome.outputs[index_.outputs(node).position_of(spot.value)], spot.is_element,
                   spot.position) == size;
  };
  constexpr std::size_t most_suspects = 16;
  if (suspects.empty() || suspects.size() > most_suspects) return std::nullopt;
  // A rule may work a hidden size out from the others, as Reshape does from the element count.
  if (yields_size()) {
    for (std::size_t slot = 0; slot < facts.size(); ++slot) {
      const bool is_suspect = std::ranges::contains(suspects | std::views::keys, slot);
      if (Shape& shape = facts[slot].type.shape; shape && !is_suspect && !facts[slot].elements)
        std::ranges::fill(*shape, Dim());
    }
    if (yields_size()) return std::nullopt;
  }
  for (const auto& [slot, suspect] : suspects) {
    Shape& sizes = sizes_of(facts[slot], suspect.is_element);
    if (!sizes) continue;
    (*sizes)[suspect.position] = size;
    if (yields_size()) return suspect;
    (*sizes)[suspect.position] = {};
  }
  return std::nullopt;
}

Note Provenance::note_at(ValueId origin, std::string_view what, bool is_origin) const {
  return {at_value(index_, origin),
          fmt::format("{} comes {} {}, which {} {}", what, is_origin ? "from" : "through",
                      describe(index_, origin), index_[origin].producer ? "gives" : "is",
                      analysis_.type(origin))};
}

bool Provenance::take_step() {
  if (steps_left_ == 0 || steps_left_in_trace_ == 0) return false;
  --steps_left_;
  --steps_left_in_trace_;
  return true;
}

}  // namespace graphlens
