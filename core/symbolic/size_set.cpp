#include "core/symbolic/size_set.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace graphlens {
namespace {

/// More would help no reader.
constexpr std::size_t most_summarised = 16;

void shorten(SizeSet::Pattern& pattern) {
  for (std::size_t period = 1; 2 * period <= pattern.size(); ++period) {
    if (pattern.size() % period == 0 &&
        std::equal(pattern.begin() + static_cast<std::ptrdiff_t>(period), pattern.end(), pattern.begin())) {
      pattern.resize(period);
      return;
    }
  }
}

/// The first size, from `from` in the direction `step`, that one of the two allows and the other does not.
std::optional<std::int64_t> first_difference(const SizeSet::Stretch& within, const SizeSet::Stretch& other,
                                             std::int64_t from, std::int64_t step) {
  for (std::size_t left = within.pattern.size() + other.pattern.size();
       left > 0 && from >= within.first && from <= within.last; --left, from += step) {
    if (within.allows(from) != other.allows(from)) return from;
  }
  return std::nullopt;
}

}  // namespace

void SizeSet::set_from(std::int64_t first, Pattern pattern) {
  shorten(pattern);
  if (stretches_.back().first == first) stretches_.pop_back();
  if (!stretches_.empty() && stretches_.back().pattern == pattern) {
    stretches_.back().last = endless;
    return;
  }
  if (!stretches_.empty()) stretches_.back().last = first - 1;
  stretches_.push_back({first, endless, std::move(pattern)});
}

std::optional<SizeSet> SizeSet::intersect(const SizeSet& other) const {
  SizeSet both;
  for (std::int64_t first = 0;;) {
    const Stretch& a = stretch_at(first);
    const Stretch& b = other.stretch_at(first);
    const std::size_t period = std::lcm(a.pattern.size(), b.pattern.size());
    if (period > longest_period) return std::nullopt;
    Pattern pattern(period);
    for (std::size_t i = 0; i < period; ++i)
      pattern[i] = a.pattern[i % a.pattern.size()] && b.pattern[i % b.pattern.size()];
    both.set_from(first, std::move(pattern));
    if (std::min(a.last, b.last) == endless) return both;
    first = std::min(a.last, b.last) + 1;
  }
}

const SizeSet::Stretch& SizeSet::stretch_at(std::int64_t size) const {
  return *std::ranges::lower_bound(stretches_, size, {}, &Stretch::last);
}

std::optional<std::int64_t> SizeSet::next(std::int64_t from, bool is_in, std::int64_t step) const {
  for (;;) {
    const Stretch& stretch = stretch_at(from);
    const std::int64_t within = (stretch.last - from) / step;
    for (std::int64_t i = 0; i <= within && i < std::ssize(stretch.pattern); ++i) {
      if (stretch.allows(from + (i * step)) == is_in) return from + (i * step);
    }
    if (stretch.last == endless) return std::nullopt;
    from += (within + 1) * step;
  }
}

std::optional<std::int64_t> SizeSet::previous(std::int64_t from) const {
  while (from >= 1) {
    const Stretch& stretch = stretch_at(from);
    const std::int64_t lowest =
        std::max({stretch.first, std::int64_t{1}, from - std::ssize(stretch.pattern)});
    for (; from >= lowest; --from) {
      if (stretch.allows(from)) return from;
    }
    from = stretch.first - 1;
  }
  return std::nullopt;
}

std::optional<std::int64_t> SizeSet::nearest(std::int64_t size) const {
  const auto above = next(std::max<std::int64_t>(size, 1));
  const auto below = previous(size);
  return above && (!below || *above - size <= size - *below) ? above : below;
}

std::int64_t SizeSet::largest() const {
  return next(stretches_.back().first) ? endless : previous(stretches_.back().first).value_or(0);
}

SizeSet::Stretch SizeSet::widen(const Stretch& start) const {
  Stretch wide{1, endless, start.pattern};
  for (const Stretch& other : stretches_) {
    if (other.last < start.first) {
      if (const auto size = first_difference(other, start, other.last, -1)) wide.first = *size + 1;
    } else if (other.first > start.last && wide.last == endless) {
      if (const auto size = first_difference(other, start, other.first, 1)) wide.last = *size - 1;
    }
  }
  wide.first = next(wide.first).value_or(endless);
  if (wide.last != endless) wide.last = previous(wide.last).value_or(0);
  return wide;
}

void SizeSet::add_intervals(std::int64_t first, std::int64_t last, std::vector<Stretch>& found) const {
  for (auto start = next(first); start && *start <= last && found.size() <= most_summarised;) {
    const auto gap = next(*start, false);
    found.push_back({*start, std::min(last, gap ? *gap - 1 : endless)});
    start = gap ? next(*gap) : std::nullopt;
  }
}

std::vector<SizeSet::Stretch> SizeSet::summary() const {
  constexpr std::size_t most_plain = 3;
  std::vector<Stretch> found;
  add_intervals(1, endless, found);
  if (found.size() <= most_plain) return found;

  const auto repeats = [](const Stretch& stretch) {
    return stretch.pattern.size() > 1 ? stretch.last - stretch.first : -1;
  };
  const Stretch& longest = *std::ranges::max_element(stretches_, {}, repeats);
  if (longest.pattern.size() == 1) return found;
  const Stretch wide = widen(longest);
  if (wide.first > wide.last) return found;
  found.clear();
  add_intervals(1, wide.first - 1, found);
  found.push_back(wide);
  if (wide.last != endless) add_intervals(wide.last + 1, endless, found);
  return found;
}

}  // namespace graphlens
