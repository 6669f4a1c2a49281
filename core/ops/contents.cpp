#include "core/ops/contents.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/types/array.h"

namespace graphlens {
namespace {

bool is_wide_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

Dim whole_of(double real) {
  constexpr double largest_exact = 1U << 24U;
  return std::abs(real) <= largest_exact && real == std::floor(real) ? Dim(static_cast<std::int64_t>(real))
                                                                     : Dim();
}

KnownElement element_at(const Array& array, std::size_t at) {
  if (is_float(array.dtype())) return {.real = array.real(at)};
  const std::int64_t value = array.integer(at);
  if (value < 0 && (array.dtype() == DType::uint64 || value == std::numeric_limits<std::int64_t>::min()))
    throw NearMiss("it computes with integers past 2^63");
  return {value, static_cast<double>(value)};
}

void write_array(Array& array, const Elements& elements) {
  for (std::size_t at = 0; at < elements.size(); ++at) {
    const auto& [whole, real] = elements[at];
    // A `Dim` stands in for the lowest int64 with the one above it.
    if (whole.is_number() && whole.number() != -std::numeric_limits<std::int64_t>::max() &&
        !(real && is_float(array.dtype()))) {
      array.set_integer(at, whole.number());
    } else if (real) {
      array.set_real(at, *real);
    } else {
      throw NearMiss("its result overflows, or is undefined");
    }
  }
}

Dim cast_element(const KnownElement& element, DType dtype) {
  if (element.whole.is_known()) {
    const auto [numerator, denominator] = to_fraction(element.whole);
    if (denominator == 1 || is_float(dtype)) return fit_to(element.whole, dtype);
    return fit_to(dtype == DType::boolean ? numerator : truncated_div(numerator, denominator), dtype);
  }
  if (!element.real) return {};
  if (dtype == DType::boolean) return *element.real != 0 ? 1 : 0;
  if (is_float(dtype)) return fit_to(whole_of(*element.real), dtype);
  constexpr double largest_exact = 0x1p53;
  return std::abs(*element.real) < largest_exact ? fit_to(static_cast<std::int64_t>(*element.real), dtype)
                                                 : Dim();
}

void move_arrays(OpContext& op, std::size_t output, Inputs from,
                 const std::function<Numbers(const Numbers&)>& positions) {
  Array& result = op.folding()->output(output, op.output(output).type);
  std::vector<const Array*> arrays;
  Numbers starts{0};
  for (std::size_t slot = from.first; slot < from.first + from.count; ++slot)
    starts.push_back(starts.back() +
                     static_cast<std::int64_t>(arrays.emplace_back(&op.folding()->input(slot))->size()));
  std::size_t at = 0;
  for (const std::int64_t position : result.size() > 0 ? positions(result.dims()) : Numbers()) {
    if (position >= 0) {
      const auto source = static_cast<std::size_t>(
          std::upper_bound(starts.begin(), starts.end() - 1, position) - starts.begin() - 1);
      result.copy(at, *arrays[source], static_cast<std::size_t>(position - starts[source]));
    }
    ++at;
  }
}

}  // namespace

std::optional<Numbers> small_shape(const Shape& shape) {
  auto numbers = shape ? numbers_of(*shape) : std::nullopt;
  const auto count = numbers ? element_count(*numbers) : std::nullopt;
  return count && std::cmp_less_equal(*count, max_carried_elements) ? numbers : std::nullopt;
}

std::optional<Dims> elements_of(const Fact& fact) {
  if (!small_shape(fact.type.shape)) return std::nullopt;
  Dims elements;
  for (const KnownElement& element : read(fact))
    elements.push_back(to_fraction(element.whole).denominator == 1 ? element.whole : Dim());
  return elements;
}

std::optional<std::vector<double>> reals_of(const Fact& fact) {
  if (fact.reals) return fact.reals;
  const auto numbers = fact.elements ? numbers_of(*fact.elements) : std::nullopt;
  if (!numbers) return std::nullopt;
  return std::vector<double>(numbers->begin(), numbers->end());
}

Dim fit_to(const Dim& value, DType dtype) {
  if (dtype == DType::boolean) return 1 - equal(value, 0);
  if (dtype == DType::int64) return value;
  // Sizes are taken to fit 32 bits, and a float32's mantissa.
  const bool holds_sizes = dtype == DType::int32 || is_wide_float(dtype);
  if (!value.is_number()) return holds_sizes ? value : Dim();
  if (!holds_sizes && !is_integer(dtype)) return {};
  const unsigned bits =
      is_float(dtype) ? 24 : std::min(62U, bits_of(dtype) - (is_signed_integer(dtype) ? 1 : 0));
  const auto limit = static_cast<std::int64_t>(std::uint64_t{1} << bits);
  const std::int64_t lowest = is_float(dtype) || is_signed_integer(dtype) ? -limit : 0;
  return value.number() >= lowest && value.number() < limit ? value : Dim();
}

std::optional<Numbers> sizes_to_compute(const OpContext& op, const Fact& output, Inputs from) {
  if (op.folding() != nullptr) return op.folding()->sizes_of(output.type);
  const auto inputs = op.inputs().subspan(from.first, from.count);
  const auto has_some = [](const FactPtr& input) { return input && has_contents(*input); };
  const auto is_small = [](const FactPtr& input) { return !input || small_shape(input->type.shape); };
  return std::ranges::any_of(inputs, has_some) && std::ranges::all_of(inputs, is_small)
             ? small_shape(output.type.shape)
             : std::nullopt;
}

Numbers sizes_of(const OpContext& op, std::size_t slot) {
  return op.folding() != nullptr ? op.folding()->input(slot).dims()
                                 : small_shape(op.shape(slot)).value_or(Numbers());
}

Elements read(const Fact& fact) {
  Elements elements(count_of(small_shape(fact.type.shape).value_or(Numbers())));
  for (std::size_t at = 0; at < elements.size() && has_contents(fact); ++at) {
    auto& [whole, real] = elements[at];
    if (fact.reals) real = fact.reals->at(at);
    whole = real ? whole_of(*real) : fact.elements->at(at);
    if (!real && whole.is_number()) real = static_cast<double>(whole.number());
  }
  return elements;
}

Elements read(const OpContext& op, std::size_t slot) {
  if (op.folding() == nullptr) return read(op.input(slot));
  const Array& array = op.folding()->input(slot);
  Elements elements(array.size());
  for (std::size_t at = 0; at < elements.size(); ++at) elements[at] = element_at(array, at);
  return elements;
}

Elements read(const OpContext& op, std::size_t slot, const Numbers& sizes) {
  Elements elements = read(op, slot);
  const Numbers own = sizes_of(op, slot);
  if (elements.size() == 1) return Elements(count_of(sizes), elements.front());
  if (own == sizes) return elements;
  Elements spread;
  for (const std::int64_t position : broadcast_positions(own, sizes))
    spread.push_back(elements.at(static_cast<std::size_t>(position)));
  return spread;
}

void write(OpContext& op, std::size_t output, const Elements& elements, bool are_computed) {
  Fact& fact = op.output(output);
  const DType dtype = fact.type.dtype;
  if (op.folding() != nullptr) {
    write_array(op.folding()->output(output, fact.type), elements);
    return;
  }
  // Narrower floats are rounded in ways that are not followed.
  const bool holds_reals =
      (are_computed ? is_wide_float(dtype) : is_float(dtype)) && elements.size() <= max_carried_reals;
  if (holds_reals &&
      std::ranges::all_of(elements, [](const KnownElement& element) { return element.real.has_value(); })) {
    fact.reals.emplace();
    for (const KnownElement& element : elements)
      fact.reals->push_back(dtype == DType::float32 ? static_cast<float>(*element.real) : *element.real);
  } else if (dtype != DType::unknown) {
    fact.elements.emplace();
    for (const KnownElement& element : elements) fact.elements->push_back(cast_element(element, dtype));
  }
}

void move_contents(OpContext& op, std::size_t output, Inputs from,
                   const std::function<Numbers(const Numbers&)>& positions) {
  const auto sizes = op.has_output(output) ? sizes_to_compute(op, op.output(output), from) : std::nullopt;
  if (!sizes) return;
  if (op.folding() != nullptr) {
    move_arrays(op, output, from, positions);
    return;
  }
  Elements all;
  for (std::size_t slot = from.first; slot < from.first + from.count; ++slot)
    all.append_range(read(op, slot));
  Elements moved;
  for (const std::int64_t position : count_of(*sizes) > 0 ? positions(*sizes) : Numbers()) {
    if (position >= std::ssize(all)) return;
    moved.push_back(position < 0 ? KnownElement{0, 0} : all[static_cast<std::size_t>(position)]);
  }
  write(op, output, moved, /*are_computed=*/false);
}

void copy_contents(OpContext& op, std::size_t output, std::size_t from) {
  if (op.folding() != nullptr) {
    move_contents(op, output, {from},
                  [](const Numbers& sizes) { return strided_positions(sizes, 0, strides_of(sizes)); });
    return;
  }
  Fact& fact = op.output(output);
  fact.elements = op.input(from).elements;
  fact.reals = op.input(from).reals;
  fact.range = op.input(from).range;
}

std::optional<ValueRange> range_of(const Fact& fact) {
  if (fact.range) return *fact.range;
  const auto elements = has_contents(fact) ? elements_of(fact) : std::nullopt;
  if (!elements || elements->empty() || !std::ranges::all_of(*elements, &Dim::is_known)) return std::nullopt;
  ValueRange range{elements->front(), elements->front()};
  const Dim step = elements->size() > 1 ? (*elements)[1] - elements->front() : Dim();
  if (step.is_number()) range.step = step.number();
  for (const auto& [before, element] : std::views::pairwise(*elements)) {
    if (element - before != step) range.step = 0;
    range.lowest = min(range.lowest, element);
    range.highest = max(range.highest, element);
  }
  return range;
}

void set_range(Fact& fact, const std::optional<ValueRange>& range) {
  const bool is_carried = range && !has_contents(fact) && fact.type.dtype != DType::boolean;
  fact.range = is_carried ? std::make_shared<const ValueRange>(*range) : nullptr;
}

std::optional<ValueRange> rearranged(std::optional<ValueRange> range, bool keeps_all) {
  if (!range) return range;
  range->step = 0;
  range->columns.clear();
  range->is_reached &= keeps_all || range->lowest == range->highest;
  return range;
}

FactPtr carried_on(const Fact& before, Fact state) {
  if (is_integer(state.type.dtype) && !state.range && (before.range || has_contents(before)))
    set_range(state, ValueRange{.is_reached = false});
  return share(std::move(state));
}

void lose_range(OpContext& op) {
  const auto counts_with_sizes = [](const FactPtr& input) {
    return input && input->range && !(input->range->lowest.is_number() && input->range->highest.is_number());
  };
  const auto is_data = [](const FactPtr& input) { return input && !input->range && !has_contents(*input); };
  const auto inputs = op.inputs();
  if (op.output().range || std::ranges::none_of(inputs, counts_with_sizes)) return;
  // Floats that meet data are activations, which are not used as positions.
  if (const DType dtype = op.output().type.dtype;
      is_integer(dtype) || (is_float(dtype) && std::ranges::none_of(inputs, is_data)))
    set_range(op.output(), ValueRange{.is_reached = false});
}

}  // namespace graphlens
