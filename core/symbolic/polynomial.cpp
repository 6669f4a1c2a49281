#include "core/symbolic/polynomial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/support/hash.h"

namespace graphlens {
namespace {

/// Past this, an expression helps nobody, and a chain of ops could make it grow without bound.
constexpr std::size_t longest_text = 600;

bool atom_before(const AtomPtr& a, const AtomPtr& b) {
  return std::tie(a->text, a->hash) < std::tie(b->text, b->hash);
}

/// The graded lexicographic order, which long division relies on.
bool term_before(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
  return std::ranges::lexicographical_compare(a.factors, b.factors, atom_before);
}

bool is_word(std::string_view text) {
  return std::ranges::all_of(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c > 127; });
}

std::string write_term(const Term& term, bool after_bare_minus) {
  const std::int64_t size = std::abs(term.coefficient);
  std::string text = size != 1 || term.factors.empty() ? fmt::to_string(size) : "";
  const bool stands_alone = size == 1 && term.factors.size() == 1 && !after_bare_minus;
  for (const AtomPtr& factor : term.factors) {
    const bool wrap = factor->kind == Atom::Kind::symbol
                          ? !is_word(factor->text)
                          : factor->kind == Atom::Kind::floor_div && !stands_alone;
    if (!text.empty()) text += '*';
    text += wrap ? "(" + factor->text + ")" : factor->text;
  }
  return text;
}

std::string write_sum(const Terms& terms) {
  std::string text;
  for (const Term& term : terms) {
    if (term.coefficient > 0) text += (text.empty() ? "" : " + ") + write_term(term, false);
  }
  for (const Term& term : terms) {
    if (term.coefficient < 0) text += (text.empty() ? "-" : " - ") + write_term(term, text.empty());
  }
  return text;
}

bool is_one_atom(const Terms& terms) {
  return terms.size() == 1 && terms.front().coefficient == 1 && terms.front().factors.size() == 1;
}

}  // namespace

Terms Polynomial::terms_of(const Dim& dim) {
  if (dim.expression_) return dim.expression_->terms;
  return dim.is(0) ? Terms() : Terms{{dim.number(), {}}};
}

Dim Polynomial::sum(Terms terms) {
  std::ranges::sort(terms, term_before);
  Terms combined;
  for (Term& term : terms) {
    if (combined.empty() || term_before(combined.back(), term)) {
      combined.push_back(std::move(term));
    } else if (__builtin_add_overflow(combined.back().coefficient, term.coefficient,
                                      &combined.back().coefficient)) {
      return {};
    }
  }
  if (std::ranges::contains(combined, Dim::unknown_marker, &Term::coefficient)) return {};
  std::erase_if(combined, [](const Term& term) { return term.coefficient == 0; });
  if (combined.empty()) return 0;
  if (combined.front().factors.empty()) return combined.front().coefficient;

  std::string text = is_one_atom(combined) ? combined.front().factors.front()->text : write_sum(combined);
  if (text.size() > longest_text) return {};
  Polynomial result{std::move(combined), std::move(text), 0, true};
  for (const Term& term : result.terms) {
    result.hash = hash_mix(result.hash, static_cast<std::uint64_t>(term.coefficient));
    result.is_size &= term.coefficient > 0;
    for (const AtomPtr& factor : term.factors) {
      result.hash = hash_mix(result.hash, factor->hash);
      result.is_size &= factor->is_nonnegative;
    }
  }
  return wrap(std::move(result));
}

Dim Polynomial::wrap(Polynomial polynomial) {
  Dim dim;
  dim.expression_ = RefPtr<Polynomial>::make(std::move(polynomial));
  return dim;
}

Dim Polynomial::of(Atom atom) {
  atom.hash = atom.kind == Atom::Kind::symbol
                  ? hash_bytes(atom.text)
                  : hash_mix(hash_mix(std::to_underlying(atom.kind), atom.left.hash()), atom.right.hash());
  return sum({{1, {std::make_shared<const Atom>(std::move(atom))}}});
}

const Atom* Polynomial::atom_of(const Dim& dim) {
  return dim.expression_ && is_one_atom(dim.expression_->terms)
             ? dim.expression_->terms.front().factors.front().get()
             : nullptr;
}

std::optional<Term> multiply(const Term& a, const Term& b) {
  Term result;
  if (__builtin_mul_overflow(a.coefficient, b.coefficient, &result.coefficient)) return std::nullopt;
  std::ranges::merge(a.factors, b.factors, std::back_inserter(result.factors), atom_before);
  return result;
}

std::optional<Term> divide(const Term& a, const Term& b) {
  if (a.coefficient % b.coefficient != 0 || !std::ranges::includes(a.factors, b.factors, atom_before))
    return std::nullopt;
  Term result{a.coefficient / b.coefficient};
  std::ranges::set_difference(a.factors, b.factors, std::back_inserter(result.factors), atom_before);
  return result;
}

Term common_divisor(const Term& a, const Term& b) {
  Term result{std::gcd(a.coefficient, b.coefficient)};
  std::ranges::set_intersection(a.factors, b.factors, std::back_inserter(result.factors), atom_before);
  return result;
}

}  // namespace graphlens
