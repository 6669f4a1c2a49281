#include "core/symbolic/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/support/hash.h"
#include "core/symbolic/polynomial.h"

namespace graphlens {
namespace {

using Kind = Relation::Kind;

/// The largest number, times symbols, that divides each term. Other factors may be 0, and so must stay.
Dim common_factor(const Terms& terms) {
  if (terms.empty()) return 1;
  Term common = std::ranges::fold_left(terms, terms.front(), common_divisor);
  std::erase_if(common.factors, [](const AtomPtr& atom) { return atom->kind != Atom::Kind::symbol; });
  return Polynomial::sum({common});
}

std::string bracketed(const Dim& dim) {
  const std::string text = format_as(dim);
  return text.find_first_of(" */") == std::string::npos ? text : "(" + text + ")";
}

std::string spell(const Relation& relation, bool is_demand) {
  const auto& [kind, left, right] = relation;
  const std::string_view verb = is_demand ? "must be" : "is";
  switch (kind) {
    case Kind::equal:
      return fmt::format("{} {} {}{}", left, verb, right.is_number() ? "" : "equal to ", right);
    case Kind::unequal: return fmt::format("{} {} {}", left, is_demand ? "must not be" : "is not", right);
    case Kind::at_most:
      return left.is_number() ? fmt::format("{} {} at least {}", right, verb, left)
                              : fmt::format("{} {} at most {}", left, verb, right);
    case Kind::multiple_of: return fmt::format("{} {} a multiple of {}", left, verb, right);
  }
  std::unreachable();
}

}  // namespace

Relation is_false(const Dim& truth) {
  if (const Atom* atom = Polynomial::atom_of(truth)) {
    if (atom->kind == Atom::Kind::equal) return {Kind::unequal, atom->left, atom->right};
    if (atom->kind == Atom::Kind::less) return at_most(atom->right, atom->left);
  }
  const Dim opposite = 1 - truth;
  if (const Atom* atom = Polynomial::atom_of(opposite)) {
    if (atom->kind == Atom::Kind::equal) return same_size(atom->left, atom->right);
    if (atom->kind == Atom::Kind::less) return at_most(atom->left + 1, atom->right);
  }
  return same_size(truth, 0);
}

std::optional<bool> decide(const Relation& relation) {
  const auto& [kind, left, right] = relation;
  bool is_proved = false;
  switch (kind) {
    case Kind::equal: is_proved = provably_equal(left, right); break;
    case Kind::unequal: is_proved = provably_less(left, right) || provably_less(right, left); break;
    case Kind::at_most: is_proved = provably_at_most(left, right); break;
    case Kind::multiple_of: is_proved = exact_div(left, right).is_known(); break;
  }
  return is_proved || (left.is_number() && right.is_number()) ? std::optional(is_proved) : std::nullopt;
}

std::uint64_t hash_of(const Condition& condition) {
  std::uint64_t hash = 0;
  for (const auto& [kind, left, right] : condition)
    hash = hash_mix(hash_mix(hash_mix(hash, std::to_underlying(kind)), left.hash()), right.hash());
  return hash;
}

std::vector<std::string_view> symbols_of(const Condition& condition) {
  std::vector<std::string_view> names;
  for (const Relation& relation : condition) {
    names.append_range(relation.left.symbols());
    names.append_range(relation.right.symbols());
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

Condition substitute(Condition condition, const std::function<Dim(std::string_view)>& value_of) {
  for (Relation& relation : condition)
    relation = {relation.kind, relation.left.substitute(value_of), relation.right.substitute(value_of)};
  return condition;
}

Relation simplify(const Relation& relation) {
  if (relation.kind == Kind::multiple_of) {
    Terms terms = Polynomial::terms_of(relation.left);
    terms.append_range(Polynomial::terms_of(relation.right));
    const Dim factor = common_factor(terms);
    const Relation reduced = multiple_of(exact_div(relation.left, factor), exact_div(relation.right, factor));
    return reduced.left.is_known() && reduced.right.is_known() ? reduced : relation;
  }
  Dim difference = relation.left - relation.right;
  if (difference.is_known())
    difference = exact_div(difference, common_factor(Polynomial::terms_of(difference)));
  if (!difference.is_known()) return relation;
  std::array<Terms, 2> sides;
  for (const Term& term : Polynomial::terms_of(difference))
    sides[term.coefficient > 0 ? 0 : 1].push_back({std::abs(term.coefficient), term.factors});
  Relation tidy{relation.kind, Polynomial::sum(sides[0]), Polynomial::sum(sides[1])};
  if (tidy.kind != Kind::at_most && tidy.left.is_number()) std::swap(tidy.left, tidy.right);
  return tidy;
}

std::string to_python(const Condition& condition) {
  std::string text;
  for (const auto& [kind, left, right] : condition) {
    if (!text.empty()) text += " or ";
    if (kind == Kind::multiple_of) {
      text += at_least_unless_empty(right, 1)
                  ? fmt::format("{} % {} == 0", bracketed(left), bracketed(right))
                  : fmt::format("({0} % {1} if {1} else {0}) == 0", bracketed(left), bracketed(right));
    } else if (kind == Kind::at_most) {
      text += left.is_number() ? fmt::format("{} >= {}", right, left) : fmt::format("{} <= {}", left, right);
    } else {
      text += fmt::format("{} {} {}", left, kind == Kind::equal ? "==" : "!=", right);
    }
  }
  return text.empty() ? "False" : text;
}

std::string to_words(const Condition& condition) {
  std::string text;
  for (std::size_t i = 0; i < condition.size(); ++i)
    text += (i == 0 ? "" : i == 1 ? ", unless " : " or ") + spell(condition[i], i == 0);
  return text;
}

}  // namespace graphlens
