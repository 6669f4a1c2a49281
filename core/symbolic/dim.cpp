#include "core/symbolic/dim.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/symbolic/polynomial.h"

namespace graphlens {
namespace {

void gather_symbols(const Dim& dim, std::vector<std::string_view>& names) {
  if (!dim.is_symbolic()) return;
  for (const Term& term : Polynomial::behind(dim)->terms) {
    for (const AtomPtr& atom : term.factors) {
      if (atom->kind == Atom::Kind::symbol && !std::ranges::contains(names, atom->text))
        names.emplace_back(atom->text);
      gather_symbols(atom->left, names);
      gather_symbols(atom->right, names);
    }
  }
}

/// `max(a, b) + min(a + k, b + k)` is `a + b + k`: the two parts of an axis that is rolled make the whole.
Dim join_extremes(const Dim& sum) {
  if (!sum.is_symbolic()) return sum;
  const Terms& terms = Polynomial::behind(sum)->terms;
  const auto is_of = [](const Term& term, Atom::Kind kind) {
    return term.factors.size() == 1 && term.factors.front()->kind == kind;
  };
  for (const Term& larger : terms) {
    for (const Term& smaller : terms) {
      if (!is_of(larger, Atom::Kind::max) || !is_of(smaller, Atom::Kind::min) ||
          larger.coefficient != smaller.coefficient)
        continue;
      const Atom& a = *larger.factors.front();
      const Atom& b = *smaller.factors.front();
      if (!provably_equal(b.left - a.left, b.right - a.right)) continue;
      Terms others = terms;
      others.insert(others.end(),
                    {{-larger.coefficient, larger.factors}, {-smaller.coefficient, smaller.factors}});
      return Polynomial::sum(std::move(others)) + ((b.left + a.right) * larger.coefficient);
    }
  }
  return sum;
}

/// Sums and products of sizes are not negative, though multiplied out they may not show it.
Dim sum_of(Terms terms, const Dim& a, const Dim& b) {
  Dim result = join_extremes(Polynomial::sum(std::move(terms)));
  return is_evidently_size(a) && is_evidently_size(b) ? as_size(result) : result;
}

}  // namespace

Dim Atom::with_operands(const Dim& a, const Dim& b) const {
  switch (kind) {
    case Kind::symbol: return Dim::symbol(text);
    case Kind::floor_div: return floor_div(a, b);
    case Kind::min: return min(a, b);
    case Kind::max: return max(a, b);
    case Kind::broadcast: return broadcast(a, b);
    case Kind::equal: return equal(a, b);
    case Kind::less: return less(a, b);
    case Kind::fraction: return from_fraction({a, b.number()});
  }
  std::unreachable();
}

Dim Dim::symbol(std::string_view name) { return Polynomial::of({.text = std::string(name)}); }

std::uint64_t Dim::hash() const {
  return expression_ ? expression_->hash : static_cast<std::uint64_t>(number_);
}

bool Dim::operator==(const Dim& other) const {
  if (expression_ == other.expression_) return number_ == other.number_;
  return expression_ && other.expression_ && hash() == other.hash() &&
         expression_->text == other.expression_->text;
}

Dim Dim::substitute(const std::function<Dim(std::string_view)>& value_of) const {
  if (!expression_) return *this;
  Dim total = 0;
  for (const Term& term : expression_->terms) {
    Dim part = term.coefficient;
    for (const AtomPtr& atom : term.factors) {
      part = part *
             (atom->kind == Atom::Kind::symbol
                  ? value_of(atom->text)
                  : atom->with_operands(atom->left.substitute(value_of), atom->right.substitute(value_of)));
    }
    total = total + part;
  }
  return total;
}

std::vector<std::string_view> Dim::symbols() const {
  std::vector<std::string_view> names;
  gather_symbols(*this, names);
  return names;
}

bool is_evidently_size(const Dim& dim) {
  return dim.is_symbolic() ? Polynomial::behind(dim)->is_size : dim.is_number() && dim.number() >= 0;
}

Dim as_size(const Dim& dim) {
  if (!dim.is_symbolic() || is_evidently_size(dim)) return dim;
  Polynomial size = *Polynomial::behind(dim);
  size.is_size = true;
  return Polynomial::wrap(std::move(size));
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
  return sum_of(std::move(terms), a, b);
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
  return sum_of(std::move(terms), a, b);
}

std::string format_as(const Dim& dim) {
  if (dim.is_number()) return fmt::to_string(dim.number());
  return dim.is_known() ? Polynomial::behind(dim)->text : "?";
}

}  // namespace graphlens
