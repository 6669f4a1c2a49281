#include "core/symbolic/interval.h"

#include <algorithm>
#include <cmath>

#include "core/symbolic/polynomial.h"

namespace graphlens {
namespace {

Interval multiply(Interval a, Interval b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Interval interval_of(const Atom& atom, const SymbolIntervals& of_symbol) {
  if (atom.kind == Atom::Kind::symbol) return of_symbol(atom.text);
  const Interval a = interval_of(atom.left, of_symbol);
  const Interval b = interval_of(atom.right, of_symbol);
  switch (atom.kind) {
    case Atom::Kind::floor_div:
      if (b.low < 1) return {};
      return {std::floor(a.low / (a.low < 0 ? b.low : b.high)), std::floor(std::max(a.high, 0.0) / b.low)};
    case Atom::Kind::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Atom::Kind::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Atom::Kind::broadcast: return {std::min(a.low, b.low), std::max(a.high, b.high)};
    case Atom::Kind::equal:
    case Atom::Kind::less: return {0, 1};
    default: return {};
  }
}

}  // namespace

Interval interval_of(const Dim& dim, const SymbolIntervals& of_symbol) {
  if (dim.is_number()) return {static_cast<double>(dim.number()), static_cast<double>(dim.number())};
  if (!dim.is_known()) return {};
  Interval sum{0, 0};
  for (const Term& term : Polynomial::behind(dim)->terms) {
    Interval part = interval_of(term.coefficient, of_symbol);
    for (const AtomPtr& atom : term.factors) part = multiply(part, interval_of(*atom, of_symbol));
    sum = {sum.low + part.low, sum.high + part.high};
  }
  return sum;
}

bool at_least_unless_empty(const Dim& dim, std::int64_t least) {
  const auto from_one = [](std::string_view /*symbol*/) { return Interval{.low = 1}; };
  return interval_of(dim, from_one).low >= static_cast<double>(least);
}

}  // namespace graphlens
