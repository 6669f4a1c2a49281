#include "core/cost/amount.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "core/analysis/sizes.h"

#include "core/analysis/batch_axis.h"

namespace graphlens {
namespace {

constexpr std::int64_t sample_size = 128;

}  // namespace

void Amount::add(const Dim& term) {
  constexpr std::size_t most_tried = 4;
  if (term.is(0)) return;
  for (Dim& part : parts_ | std::views::reverse | std::views::take(most_tried)) {
    if (Dim sum = part + term; sum.is_known()) {
      part = std::move(sum);
      return;
    }
  }
  parts_.push_back(term);
}

Amount& Amount::operator+=(const Amount& other) {
  for (const Dim& part : other.parts_) add(part);
  return *this;
}

std::optional<Amount> Amount::times(const Dim& factor) const {
  if (factor.is(1)) return *this;
  Amount result;
  for (const Dim& part : parts_) {
    const Dim scaled = part * factor;
    if (!scaled.is_known()) return std::nullopt;
    result.add(scaled);
  }
  return result;
}

std::optional<std::int64_t> Amount::number() const {
  if (parts_.empty()) return 0;
  return parts_.size() == 1 && parts_.front().is_number() ? std::optional(parts_.front().number())
                                                          : std::nullopt;
}

std::string Amount::text() const { return parts_.empty() ? "0" : fmt::to_string(fmt::join(parts_, " + ")); }

CostSymbols::CostSymbols(const Analysis& analysis) : asked_(analysis.options().dims) {
  const Sizes& sizes = analysis.sizes();
  const std::vector<SizeSymbol>& symbols = sizes.symbols();
  if (symbols.empty()) return;
  // The sample has one row, and the upper end of each range.
  AskedSizes wanted = sizes.asked();
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (wanted[i]) {
      wanted[i]->first = wanted[i]->last;
    } else if (std::ranges::all_of(symbols[i].places, std::logical_not(), &InputAxisPlace::axis) &&
               is_batch(symbols[i].written, 0)) {
      wanted[i] = SizeSteps{1, 1};
    }
  }
  const std::optional<Point> sample = sizes.nearest(wanted, sample_size);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const std::optional<SizeSteps>& asked = sizes.asked()[i];
    const bool is_fixed = asked && asked->first == asked->last;
    const Dim value = is_fixed ? Dim(asked->first) : Dim::symbol(symbols[i].name);
    values_[symbols[i].name] = value;
    if (!symbols[i].written.empty()) values_.emplace(symbols[i].written, value);
    if (!is_fixed)
      samples_[symbols[i].name] = sample ? (*sample)[i] : (wanted[i] ? wanted[i]->last : sample_size);
  }
}

Dim CostSymbols::add_iterations() {
  std::string name;
  while (name.empty() || has(name))
    name = ++loops_ == 1 ? "iterations" : fmt::format("iterations_{}", loops_);
  const auto asked = std::ranges::find_last(asked_, name, &AskedSize::symbol);
  const SizeSteps range = asked.empty() ? SizeSteps{0, sample_size} : asked.front().range;
  if (range.first == range.last) return values_[name] = range.first;
  samples_[name] = range.last;
  return values_[name] = Dim::symbol(name);
}

Dim CostSymbols::resolve(const Dim& dim) const {
  if (!dim.is_symbolic() ||
      std::ranges::all_of(dim.symbols(), [&](std::string_view name) { return samples_.contains(name); }))
    return dim;
  return dim.substitute([&](std::string_view name) {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : Dim();
  });
}

double CostSymbols::estimate(const Dim& dim) const {
  const Dim value = dim.substitute([&](std::string_view name) {
    const auto found = samples_.find(name);
    return found != samples_.end() ? Dim(found->second) : Dim();
  });
  // Only an overflow leaves it unknown.
  return static_cast<double>(value.is_number() ? value.number() : std::numeric_limits<std::int64_t>::max());
}

double CostSymbols::estimate(const Amount& amount) const {
  double sum = 0;
  for (const Dim& part : amount.parts()) sum += estimate(part);
  return sum;
}

}  // namespace graphlens
