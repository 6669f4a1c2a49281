#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/symbolic/dim.h"

namespace graphlens {

/// A comparison of two sizes.
struct Relation {
  enum class Kind : std::uint8_t { equal, unequal, at_most, multiple_of };

  Kind kind = Kind::equal;
  Dim left;
  Dim right;

  bool operator==(const Relation&) const = default;
};

inline Relation same_size(const Dim& a, const Dim& b) { return {Relation::Kind::equal, a, b}; }
inline Relation at_most(const Dim& a, const Dim& b) { return {Relation::Kind::at_most, a, b}; }
inline Relation multiple_of(const Dim& a, const Dim& b) { return {Relation::Kind::multiple_of, a, b}; }
/// That a truth value, as `equal` and `less` give, is false.
Relation is_false(const Dim& truth);

/// True if it holds at all sizes, and false if it fails on plain numbers; otherwise nothing.
std::optional<bool> decide(const Relation& relation);

/// It holds if any one of its relations does.
using Condition = std::vector<Relation>;

std::uint64_t hash_of(const Condition& condition);
std::vector<std::string_view> symbols_of(const Condition& condition);
Condition substitute(Condition condition, const std::function<Dim(std::string_view)>& value_of);

/// The same for sizes from 1 up, with common factors cancelled and no term subtracted.
Relation simplify(const Relation& relation);

/// "a == b or b == 1"
std::string to_python(const Condition& condition);
/// "a must equal b, unless b is 1"
std::string to_words(const Condition& condition);

}  // namespace graphlens
