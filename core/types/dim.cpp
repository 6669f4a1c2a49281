#include "core/types/dim.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/types/polynomial.h"

namespace graphlens {
namespace {

Dim evaluate(const Atom& atom, const std::function<Dim(std::string_view)>& value_of) {
  switch (atom.kind) {
    case Atom::Kind::symbol: return value_of(atom.text);
    case Atom::Kind::floor_div:
      return floor_div(atom.left.substitute(value_of), atom.right.substitute(value_of));
    case Atom::Kind::min: return min(atom.left.substitute(value_of), atom.right.substitute(value_of));
    case Atom::Kind::max: return max(atom.left.substitute(value_of), atom.right.substitute(value_of));
  }
  std::unreachable();
}

}  // namespace

Dim Dim::symbol(std::string_view name) { return Polynomial::of({.text = std::string(name)}); }

std::uint64_t Dim::hash() const {
  return expression_ ? expression_->hash : static_cast<std::uint64_t>(number_);
}

bool Dim::operator==(const Dim& other) const {
  if (expression_ == other.expression_) return number_ == other.number_;
  return expression_ && other.expression_ && expression_->text == other.expression_->text;
}

Dim Dim::substitute(const std::function<Dim(std::string_view)>& value_of) const {
  if (!expression_) return *this;
  Dim total = 0;
  for (const Term& term : expression_->terms) {
    Dim part = term.coefficient;
    for (const AtomPtr& factor : term.factors) part = part * evaluate(*factor, value_of);
    total = total + part;
  }
  return total;
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    std::int64_t total = 0;
    return __builtin_add_overflow(a.number(), b.number(), &total) ? Dim() : Dim(total);
  }
  if (!a.is_known() || !b.is_known()) return {};
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  Terms terms = Polynomial::terms_of(a);
  terms.append_range(Polynomial::terms_of(b));
  return Polynomial::sum(std::move(terms));
}

Dim operator-(const Dim& a, const Dim& b) { return a + (b * -1); }

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_number() && b.is_number()) {
    std::int64_t total = 0;
    return __builtin_mul_overflow(a.number(), b.number(), &total) ? Dim() : Dim(total);
  }
  if (a.is(0) || b.is(0)) return 0;
  if (!a.is_known() || !b.is_known()) return {};
  if (a.is(1)) return b;
  if (b.is(1)) return a;
  const Terms right_terms = Polynomial::terms_of(b);
  Terms terms;
  for (const Term& left : Polynomial::terms_of(a)) {
    for (const Term& right : right_terms) {
      auto term = multiply(left, right);
      if (!term) return {};
      terms.push_back(*std::move(term));
    }
  }
  return Polynomial::sum(std::move(terms));
}

std::string format_as(const Dim& dim) {
  if (dim.is_number()) return fmt::to_string(dim.number());
  return dim.is_known() ? Polynomial::behind(dim)->text : "?";
}

}  // namespace graphlens
