#include "core/run/input_sizes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/sizes.h"
#include "core/support/parsing.h"

#include "core/analysis/batch_axis.h"

namespace graphlens {
namespace {

/// `total` is a decoder's past and sequence together.
enum class AxisRole : std::uint8_t { batch, sequence, past, total, channels, side };

AxisRole role_of(const Analysis& analysis, const SizeSymbol& symbol) {
  using enum AxisRole;
  const std::string_view name = symbol.written;
  // Exporters call a mask's length "past_sequence_length + 1", though a prompt has more tokens than one.
  if (mentions(name, "total") || (mentions(name, "past") && name.contains('+'))) return total;
  if (mentions(name, "past")) return past;
  if (mentions(name, "batch")) return batch;
  if (mentions(name, "channel")) return channels;

  const auto [input, axis] = symbol.places.front();
  const std::string_view input_name = analysis.index()[input].name.text();
  const std::size_t rank = analysis.type(input).shape.value_or(Dims()).size();
  // A recurrent network's state has the axes layers, batch and features.
  const bool is_state =
      rank == 3 && mentions(input_name, "state") && analysis.type(input).shape->front().is_number();
  if (is_state && axis == 1 && name.empty()) return batch;
  if (axis == 0 && rank > 1 && is_batch(name, axis)) return batch;
  if ((mentions(input_name, "past") || mentions(input_name, "cache")) && !mentions(input_name, "encoder"))
    return past;
  return rank >= 4 && !mentions(name, "seq") && !mentions(input_name, "encoder") ? side : sequence;
}

std::int64_t size_for(AxisRole role, const PreferredSizes& preferred) {
  switch (role) {
    case AxisRole::batch: return preferred.batch;
    case AxisRole::sequence: return preferred.sequence;
    case AxisRole::past: return preferred.past;
    case AxisRole::total: return preferred.past + preferred.sequence;
    case AxisRole::channels: return 3;
    case AxisRole::side: break;
  }
  return preferred.side;
}

std::optional<std::int64_t> fixed_size(const SizeSymbol& symbol, const std::map<ValueId, Dims>& fixed) {
  for (const auto [input, axis] : symbol.places) {
    const auto dims = fixed.find(input);
    if (dims != fixed.end() && axis < dims->second.size() && dims->second[axis].is_number())
      return dims->second[axis].number();
  }
  return std::nullopt;
}

/// Other axes of a role follow one whose size is settled.
void follow(std::map<AxisRole, std::int64_t> settled, PreferredSizes& preferred) {
  const auto take = [&](AxisRole role, std::int64_t& size) {
    if (settled.contains(role)) size = settled[role];
  };
  take(AxisRole::batch, preferred.batch);
  take(AxisRole::sequence, preferred.sequence);
  take(AxisRole::side, preferred.side);
  if (settled.contains(AxisRole::total))
    preferred.past = std::max<std::int64_t>(0, settled[AxisRole::total] - preferred.sequence);
  take(AxisRole::past, preferred.past);
}

std::int64_t nearest_step(std::int64_t size, const SizeSteps& range) {
  return range.first + ((std::clamp(size, range.first, range.last) - range.first) / range.step * range.step);
}

/// By the position of each symbol.
Point choose_sizes(const Analysis& analysis, const std::map<ValueId, Dims>& fixed, PreferredSizes preferred) {
  const Sizes& sizes = analysis.sizes();
  const std::vector<SizeSymbol>& symbols = sizes.symbols();
  std::vector<std::optional<std::int64_t>> settled;
  std::map<AxisRole, std::int64_t> by_role;
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    const AxisRole role = role_of(analysis, symbols[at]);
    std::optional<std::int64_t>& size = settled.emplace_back(fixed_size(symbols[at], fixed));
    if (!size && sizes.asked()[at]) size = nearest_step(size_for(role, preferred), *sizes.asked()[at]);
    if (size) by_role.emplace(role, *size);
  }
  follow(std::move(by_role), preferred);

  Point wanted;
  AskedSizes asked;
  std::map<AxisRole, int> seen;
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    const AxisRole role = role_of(analysis, symbols[at]);
    std::int64_t size = size_for(role, preferred);
    if (preferred.is_uneven && (role == AxisRole::side || role == AxisRole::sequence) &&
        ++seen[role] % 2 == 0)
      size -= size / 3;
    size = wanted.emplace_back(settled[at].value_or(size));
    const bool follows_its_name = !settled[at] && role != AxisRole::total && symbols[at].meaning.is_known();
    asked.push_back(follows_its_name ? std::nullopt : std::optional(SizeSteps{size, size}));
  }
  std::vector<bool> is_settled;
  is_settled.reserve(settled.size());
  for (const std::optional<std::int64_t>& size : settled) is_settled.push_back(size.has_value());
  // Where no size runs, or a settled one does not, the run shows why.
  Point chosen = (std::ranges::contains(is_settled, true) ? sizes.always().solver->nearest(wanted, is_settled)
                                                          : sizes.nearest(asked))
                     .value_or(wanted);
  for (std::size_t at = 0; at < symbols.size(); ++at) chosen[at] = settled[at].value_or(chosen[at]);
  return chosen;
}

}  // namespace

bool mentions(std::string_view text, std::string_view word) {
  return std::ranges::contains_subrange(text, word, {}, lower_letter);
}

bool names_a_mask(std::string_view name) { return mentions(name, "mask") && !mentions(name, "masked"); }

Type tensor_within(const Type& type) {
  const bool holds_tensors = type.kind == TypeKind::optional || type.kind == TypeKind::sequence;
  return holds_tensors && type.element ? tensor_within(*type.element) : type;
}

InputShapes choose_shapes(const Analysis& analysis, std::span<const ValueId> inputs,
                          const std::map<ValueId, Dims>& fixed, const PreferredSizes& preferred) {
  const std::vector<SizeSymbol>& symbols = analysis.sizes().symbols();
  const Point chosen = symbols.empty() ? Point() : choose_sizes(analysis, fixed, preferred);
  // The sizes within a sequence or an optional have no symbols, but may share a name with one.
  const auto size_within = [&](const Dim& dim) {
    const auto named = std::ranges::find(symbols, fmt::to_string(dim), &SizeSymbol::written);
    return dim.is_known() && named != symbols.end() ? chosen[named - symbols.begin()] : preferred.batch;
  };
  InputShapes shapes;
  for (const ValueId input : inputs) {
    std::vector<std::int64_t>& shape = shapes[input];
    const Type& type = analysis.type(input);
    const Type stated = type.element ? type_of(analysis.index()[input].declaration->type) : type;
    for (const Dim& dim : tensor_within(stated).shape.value_or(Dims(1)))
      shape.push_back(dim.is_number() ? dim.number() : type.element ? size_within(dim) : 1);
  }
  for (std::size_t at = 0; at < symbols.size(); ++at) {
    for (const auto [input, axis] : symbols[at].places) {
      if (shapes.contains(input)) shapes[input].at(axis) = chosen[at];
    }
  }
  return shapes;
}

}  // namespace graphlens
