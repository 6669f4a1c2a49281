#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/symbolic/dim.h"

/// The inside of a symbolic `Dim`; only core/symbolic includes this.
namespace graphlens {

/// A factor that arithmetic cannot take apart.
struct Atom {
  enum class Kind : std::uint8_t { symbol, floor_div, min, max, broadcast, equal, less, fraction };

  Kind kind = Kind::symbol;
  Dim left;
  Dim right;
  /// A symbol's name, or else how it is written.
  std::string text;
  bool is_nonnegative = true;
  /// Tells apart what is written alike, such as the sum `past + 1` and a symbol of that name.
  std::uint64_t hash = 0;

  /// The same operation on other operands.
  [[nodiscard]] Dim with_operands(const Dim& a, const Dim& b) const;
};

using AtomPtr = std::shared_ptr<const Atom>;

struct Term {
  std::int64_t coefficient = 0;
  /// Sorted; empty in the constant term.
  std::vector<AtomPtr> factors;
};

using Terms = std::vector<Term>;

/// A sum of terms, highest degree first, so that equal sums are written alike.
struct Polynomial {
  Terms terms;
  std::string text;
  std::uint64_t hash = 0;
  /// See `as_size`.
  bool is_size = false;

  /// Of a known dim; zero has none.
  static Terms terms_of(const Dim& dim);
  /// Sorts and combines the terms.
  static Dim sum(Terms terms);
  static Dim of(Atom atom);
  static Dim wrap(Polynomial polynomial);
  /// Null unless the dim is exactly one atom.
  static const Atom* atom_of(const Dim& dim);
  static const Polynomial* behind(const Dim& dim) { return dim.expression_.get(); }
};

/// Nothing on overflow.
std::optional<Term> multiply(const Term& a, const Term& b);
/// Nothing unless `b` divides `a`.
std::optional<Term> divide(const Term& a, const Term& b);
/// The largest term that divides both.
Term common_divisor(const Term& a, const Term& b);

}  // namespace graphlens
