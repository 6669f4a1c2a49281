#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/ref_ptr.h"

namespace graphlens {

struct Polynomial;

/// A dimension, or an element of a small integer tensor: a number, an expression in symbols, or unknown.
///
/// Expressions are kept in a normal form, so that `==` sees through most rewritings. Symbols stand for sizes,
/// which may be zero but not negative. A result that overflows, or grows unreadably large, is unknown.
class Dim {
 public:
  Dim() = default;
  // NOLINTNEXTLINE(*-explicit-*): shapes are written as {batch, 3, 224, 224}.
  Dim(std::int64_t number) : number_(number == unknown_marker ? number + 1 : number) {}
  static Dim symbol(std::string_view name);

  [[nodiscard]] bool is_known() const { return number_ != unknown_marker || expression_; }
  [[nodiscard]] bool is_number() const { return number_ != unknown_marker; }
  [[nodiscard]] bool is_symbolic() const { return static_cast<bool>(expression_); }
  [[nodiscard]] bool is(std::int64_t number) const { return is_number() && number_ == number; }
  /// Only if `is_number()`.
  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] std::uint64_t hash() const;

  /// Whether both are the same expression; unknown equals unknown. See `provably_equal`.
  bool operator==(const Dim& other) const;

  /// Replaces each symbol by what `value_of` gives for it.
  [[nodiscard]] Dim substitute(const std::function<Dim(std::string_view)>& value_of) const;

  /// The names of its symbols, each once.
  [[nodiscard]] std::vector<std::string_view> symbols() const;

 private:
  friend struct Polynomial;
  /// The lowest int64 only ever means "as low as it goes", which the one above it says as well.
  static constexpr std::int64_t unknown_marker = std::numeric_limits<std::int64_t>::min();

  std::int64_t number_ = unknown_marker;
  RefPtr<Polynomial> expression_;
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator*(const Dim& a, const Dim& b);
/// Python's `//`.
Dim floor_div(const Dim& a, const Dim& b);
Dim ceil_div(const Dim& a, const Dim& b);
/// Python's `%`.
Dim floor_mod(const Dim& a, const Dim& b);
/// Unknown unless `b` divides `a` whatever the symbols are.
Dim exact_div(const Dim& a, const Dim& b);
Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);
/// Rounds towards zero.
Dim truncated_div(const Dim& a, const Dim& b);
/// The size that two axes broadcast to, if they do. It is shown as their `max`, but 0 against 1 gives 0.
Dim broadcast(const Dim& a, const Dim& b);

// Truth values are 1, 0, or a comparison that stands for one of those.
Dim equal(const Dim& a, const Dim& b);
Dim less(const Dim& a, const Dim& b);
Dim select(const Dim& truth, const Dim& if_true, const Dim& if_false);

/// A size divided as a float, on its way to being rounded. Take it apart before any other arithmetic.
struct Fraction {
  Dim numerator;
  std::int64_t denominator = 1;
};
Dim from_fraction(const Fraction& fraction);
/// Any other dim has a denominator of 1.
Fraction to_fraction(const Dim& dim);

/// The same expression, known not to be negative because it is the size of a tensor.
Dim as_size(const Dim& dim);
/// Whether that is known without a proof.
bool is_evidently_size(const Dim& dim);

// Each holds for all values of the symbols; false means "not shown", not "the opposite".
bool provably_at_most(const Dim& a, const Dim& b);
bool provably_less(const Dim& a, const Dim& b);
inline bool provably_equal(const Dim& a, const Dim& b) { return a.is_known() && a == b; }

/// Whether it is at least `least` whenever no symbol is 0.
bool at_least_unless_empty(const Dim& dim, std::int64_t least);

/// Whether both are numbers, and different ones.
inline bool conflict(const Dim& a, const Dim& b) { return a.is_number() && b.is_number() && a != b; }

/// As Python would read it: "2*sequence + 1". Unknown is "?".
std::string format_as(const Dim& dim);

}  // namespace graphlens
