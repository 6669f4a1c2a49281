#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/symbolic/dim.h"
#include "core/symbolic/polynomial.h"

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
    const Dim bound = scale_is_positive ? atom.left - atom.right + 1 : atom.left;
    return is_nonnegative((rest * atom.right) + (scale * bound) + atom.right - 1, depth);
  }
  if (atom.kind == Atom::Kind::equal || atom.kind == Atom::Kind::less)
    return is_nonnegative(scale_is_positive ? rest : rest + scale, depth);
  // A broadcast is one of its two sides.
  const bool one_side_is_enough = atom.kind == (scale_is_positive ? Atom::Kind::max : Atom::Kind::min);
  const bool left = is_nonnegative(rest + (scale * atom.left), depth);
  return left == one_side_is_enough ? left : is_nonnegative(rest + (scale * atom.right), depth);
}

AtomPtr find_symbolic_quotient(const Terms& terms) {
  for (const Term& term : terms) {
    for (const AtomPtr& atom : term.factors) {
      if (atom->kind == Atom::Kind::floor_div && !atom->right.is_number()) return atom;
    }
  }
  return nullptr;
}

/// A remainder is written `a - b*(a//b)`, and `b*(a//b)` lies between `a - b + 1` and `a`.
bool is_nonnegative_by_remainder(const Dim& dim, const AtomPtr& quotient, int depth) {
  Terms with;
  Terms without;
  for (Term term : Polynomial::terms_of(dim)) {
    const auto factor = std::ranges::find(term.factors, quotient->text, &Atom::text);
    const bool has_it = factor != term.factors.end();
    if (has_it) term.factors.erase(factor);
    (has_it ? with : without).push_back(std::move(term));
  }
  const Dim times = exact_div(Polynomial::sum(std::move(with)), quotient->right);
  if (!times.is_number() || !is_nonnegative(quotient->right, depth)) return false;
  const Dim bound = times.number() > 0 ? quotient->left - quotient->right + 1 : quotient->left;
  return is_nonnegative(Polynomial::sum(std::move(without)) + (times * bound), depth);
}

bool is_nonnegative(const Dim& dim, int depth) {
  if (is_evidently_size(dim)) return true;
  if (!dim.is_symbolic() || depth == 0) return false;
  const Terms& terms = Polynomial::behind(dim)->terms;

  if (const AtomPtr quotient = find_symbolic_quotient(terms))
    return is_nonnegative_by_remainder(dim, quotient, depth - 1);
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

/// Whether broadcasting `size` against `whole` is sure to give `whole`.
bool is_absorbed(const Dim& size, const Dim& whole) {
  const Atom* atom = Polynomial::atom_of(whole);
  if (atom != nullptr && atom->kind == Atom::Kind::broadcast)
    return size == whole || is_absorbed(size, atom->left) || is_absorbed(size, atom->right);
  return size == whole || (provably_at_most(size, whole) && provably_at_most(min(whole, 1), size));
}

Dim comparison(Atom::Kind kind, const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  return Polynomial::of({.kind = kind,
                         .left = a,
                         .right = b,
                         .text = fmt::format("({} {} {})", a, kind == Atom::Kind::equal ? "==" : "<", b)});
}

}  // namespace

bool provably_at_most(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a.number() <= b.number();
  if (a.is_number() && a.number() <= 0 && is_evidently_size(b)) return true;
  if (const Atom* atom = Polynomial::atom_of(a); b.is_number() && atom && atom->kind == Atom::Kind::symbol)
    return false;
  return provably_equal(a, b) || is_nonnegative(b - a, deepest_proof);
}

bool provably_less(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return a.number() < b.number();
  return provably_at_most(a + 1, b);
}

Dim min(const Dim& a, const Dim& b) { return extreme(Atom::Kind::min, a, b); }

Dim max(const Dim& a, const Dim& b) { return extreme(Atom::Kind::max, a, b); }

Dim broadcast(const Dim& a, const Dim& b) {
  if (a.is(1) || a == b) return b;
  if (b.is(1)) return a;
  if (a.is_number() || b.is_number()) return a.is_number() ? a : b;
  if (!a.is_known() || !b.is_known()) return {};
  if (is_absorbed(a, b)) return b;
  if (is_absorbed(b, a)) return a;
  const bool swaps = format_as(b) < format_as(a);
  const Dim& left = swaps ? b : a;
  const Dim& right = swaps ? a : b;
  return Polynomial::of({.kind = Atom::Kind::broadcast,
                         .left = left,
                         .right = right,
                         .text = fmt::format("max({}, {})", left, right)});
}

Dim equal(const Dim& a, const Dim& b) {
  if (provably_equal(a, b)) return 1;
  if (provably_less(a, b) || provably_less(b, a)) return 0;
  const bool is_truth = a.is_symbolic() && provably_at_most(0, a) && provably_at_most(a, 1);
  if (is_truth && b.is_number()) return b.is(1) ? a : 1 - a;
  return comparison(Atom::Kind::equal, a, b);
}

Dim less(const Dim& a, const Dim& b) {
  if (provably_less(a, b)) return 1;
  return provably_at_most(b, a) ? 0 : comparison(Atom::Kind::less, a, b);
}

Dim select(const Dim& truth, const Dim& if_true, const Dim& if_false) {
  if (truth.is_number()) return truth.is(0) ? if_false : if_true;
  return if_true == if_false ? if_true : if_false + (truth * (if_true - if_false));
}

}  // namespace graphlens
