#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/types/dim.h"
#include "core/types/polynomial.h"

namespace graphlens {
namespace {

/// Each step of a proof may split it in two.
constexpr int deepest_proof = 4;

bool has_nonnegative_factors(const Term& term) {
  return std::ranges::all_of(term.factors, [](const AtomPtr& factor) { return factor->is_nonnegative; });
}

bool is_nonnegative(const Dim& dim, int depth);

/// Whether `rest + scale*atom` is never negative, by what bounds the atom on the side that matters.
bool is_nonnegative_with(const Dim& rest, const Dim& scale, bool scale_is_positive, const Atom& atom,
                         int depth) {
  if (atom.kind == Atom::Kind::floor_div) {
    if (!atom.right.is_number()) return false;
    const Dim bound = scale_is_positive ? atom.left - atom.right + 1 : atom.left;
    return is_nonnegative((rest * atom.right) + (scale * bound) + atom.right - 1, depth);
  }
  const bool one_side_is_enough = (atom.kind == Atom::Kind::max) == scale_is_positive;
  const bool left = is_nonnegative(rest + (scale * atom.left), depth);
  return left == one_side_is_enough ? left : is_nonnegative(rest + (scale * atom.right), depth);
}

bool is_nonnegative(const Dim& dim, int depth) {
  if (!dim.is_symbolic()) return dim.is_number() && dim.number() >= 0;
  const Terms& terms = Polynomial::behind(dim)->terms;
  if (std::ranges::all_of(
          terms, [](const Term& term) { return term.coefficient > 0 && has_nonnegative_factors(term); })) {
    return true;
  }
  if (depth == 0) return false;

  // Splitting where both sides must hold loses nothing, so those atoms go first.
  for (const bool lossless : {true, false}) {
    for (const Term& term : terms) {
      for (std::size_t i = 0; i < term.factors.size(); ++i) {
        const Atom& atom = *term.factors[i];
        const bool is_positive = term.coefficient > 0;
        if (atom.kind == Atom::Kind::symbol) continue;
        if (lossless && atom.kind != (is_positive ? Atom::Kind::min : Atom::Kind::max)) continue;
        Term scale = term;
        scale.factors.erase(scale.factors.begin() + static_cast<std::ptrdiff_t>(i));
        if (!has_nonnegative_factors(scale)) continue;
        return is_nonnegative_with(dim - Polynomial::sum({term}), Polynomial::sum({scale}), is_positive, atom,
                                   depth - 1);
      }
    }
  }
  return false;
}

Dim extreme(Atom::Kind kind, Dim a, Dim b) {
  if (!a.is_known() || !b.is_known()) return {};
  const bool is_min = kind == Atom::Kind::min;
  if (provably_at_most(a, b)) return is_min ? a : b;
  if (provably_at_most(b, a)) return is_min ? b : a;

  if (a.is_number() || (!b.is_number() && format_as(b) < format_as(a))) std::swap(a, b);
  // min(min(x, 512), 64) is min(x, 64).
  if (const Atom* inner = Polynomial::atom_of(a);
      inner != nullptr && inner->kind == kind && inner->right.is_number() && b.is_number()) {
    return extreme(kind, inner->left, b);
  }
  const bool a_holds = provably_at_most(0, a);
  const bool b_holds = provably_at_most(0, b);
  return Polynomial::of({.kind = kind,
                         .left = a,
                         .right = b,
                         .text = fmt::format("{}({}, {})", is_min ? "min" : "max", a, b),
                         .is_nonnegative = is_min ? a_holds && b_holds : a_holds || b_holds});
}

}  // namespace

bool provably_at_most(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a.number() <= b.number();
  return provably_equal(a, b) || is_nonnegative(b - a, deepest_proof);
}

bool provably_less(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a.number() < b.number();
  return is_nonnegative(b - a - 1, deepest_proof);
}

Dim min(const Dim& a, const Dim& b) { return extreme(Atom::Kind::min, a, b); }

Dim max(const Dim& a, const Dim& b) { return extreme(Atom::Kind::max, a, b); }

}  // namespace graphlens
