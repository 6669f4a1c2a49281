#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "core/symbolic/dim.h"
#include "core/symbolic/polynomial.h"

namespace graphlens {
namespace {

std::int64_t floored(std::int64_t a, std::int64_t b) {
  return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::string operand(const Dim& dim) {
  const std::string text = format_as(dim);
  const Atom* atom = Polynomial::atom_of(dim);
  const bool is_call =
      atom != nullptr && atom->kind != Atom::Kind::symbol && atom->kind != Atom::Kind::floor_div;
  const bool is_word =
      std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return is_call || is_word ? text : "(" + text + ")";
}

Dim quotient_atom(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known()) return {};
  return Polynomial::of({.kind = Atom::Kind::floor_div,
                         .left = a,
                         .right = b,
                         .text = fmt::format("{}//{}", operand(a), operand(b)),
                         .is_nonnegative = provably_at_most(0, a) && provably_at_most(0, b)});
}

/// Takes whole multiples of the divisor out, so that a stack of strided ops stays one short quotient.
Dim floor_div_by_number(const Dim& a, std::int64_t divisor) {
  Terms whole;
  Terms rest;
  std::int64_t remainder = 0;
  std::int64_t common = divisor;
  for (Term& term : Polynomial::terms_of(a)) {
    if (term.factors.empty()) {
      remainder = term.coefficient % divisor;
      if (remainder < 0) remainder += divisor;
      whole.push_back({floored(term.coefficient, divisor), {}});
    } else if (term.coefficient % divisor == 0) {
      whole.push_back({term.coefficient / divisor, std::move(term.factors)});
    } else {
      common = std::gcd(common, term.coefficient);
      rest.push_back(std::move(term));
    }
  }
  Dim outside = Polynomial::sum(std::move(whole));
  if (rest.empty()) return outside;
  // Padding to a multiple is written `-n % d`, which is a rounding up in disguise.
  if (std::ranges::all_of(rest, [](const Term& term) { return term.coefficient < 0; }))
    return outside - floor_div(Dim(divisor - 1 - remainder) - Polynomial::sum(std::move(rest)), divisor);

  for (Term& term : rest) term.coefficient /= common;
  remainder /= common;
  divisor /= common;
  const Dim inside = Polynomial::sum(std::move(rest));
  const Atom* inner = Polynomial::atom_of(inside);
  if (inner != nullptr && inner->kind == Atom::Kind::floor_div && inner->right.is_number()) {
    return outside + floor_div(inner->left + (inner->right * remainder), inner->right * divisor);
  }
  return outside + quotient_atom(inside + remainder, divisor);
}

}  // namespace

Dim exact_div(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known() || b.is(0)) return {};
  if (a.is_number() && b.is_number())
    return a.number() % b.number() == 0 ? Dim(a.number() / b.number()) : Dim();
  if (a == b) return 1;
  if (b.is(1)) return a;

  constexpr int most_steps = 32;
  const Term leading = Polynomial::terms_of(b).front();
  Dim quotient = 0;
  Dim rest = a;
  for (int step = 0; step < most_steps && rest.is_known(); ++step) {
    if (rest.is(0)) return quotient;
    const auto term = divide(Polynomial::terms_of(rest).front(), leading);
    if (!term) break;
    const Dim part = Polynomial::sum({*term});
    quotient = quotient + part;
    rest = rest - (part * b);
  }
  return {};
}

Dim floor_div(const Dim& a, const Dim& b) {
  if (!a.is_known() || !b.is_known() || b.is(0)) return {};
  if (b.is(1)) return a;
  if (a.is_number() && b.is_number()) return floored(a.number(), b.number());
  if (b.is_number() && b.number() < 0) return floor_div(a * -1, -b.number());
  if (b.is_number()) {
    const Dim quotient = floor_div_by_number(a, b.number());
    return is_evidently_size(a) ? as_size(quotient) : quotient;
  }
  if (Dim quotient = exact_div(a, b); quotient.is_known()) return quotient;

  Terms terms = Polynomial::terms_of(a);
  terms.append_range(Polynomial::terms_of(b));
  Term common = terms.front();
  for (const Term& term : terms) common = common_divisor(common, term);
  const Dim factor = Polynomial::sum({common});
  return factor.is(1) ? quotient_atom(a, b) : floor_div(exact_div(a, factor), exact_div(b, factor));
}

Dim ceil_div(const Dim& a, const Dim& b) {
  if (b.is(1)) return a;
  if (provably_at_most(0, b)) return floor_div(a + b - 1, b);
  return floor_div(a * -1, b) * -1;
}

Dim truncated_div(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) return b.is(0) ? Dim() : Dim(a.number() / b.number());
  if (Dim quotient = exact_div(a, b); quotient.is_known() || !provably_at_most(0, b)) return quotient;
  if (provably_at_most(0, a)) return floor_div(a, b);
  return floor_div(max(a, 0), b) - floor_div(max(a * -1, 0), b);
}

Dim from_fraction(const Fraction& fraction) {
  const auto& [numerator, denominator] = fraction;
  if (Dim whole = exact_div(numerator, denominator); whole.is_known()) return whole;
  if (!numerator.is_symbolic() || denominator <= 0) return {};
  return Polynomial::of({.kind = Atom::Kind::fraction,
                         .left = numerator,
                         .right = denominator,
                         .text = fmt::format("{}/{}", operand(numerator), denominator),
                         .is_nonnegative = false});
}

Fraction to_fraction(const Dim& dim) {
  const Atom* atom = Polynomial::atom_of(dim);
  if (atom == nullptr || atom->kind != Atom::Kind::fraction) return {dim};
  return {atom->left, atom->right.number()};
}

Dim floor_mod(const Dim& a, const Dim& b) { return a - (floor_div(a, b) * b); }

}  // namespace graphlens
