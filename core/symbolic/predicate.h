#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/symbolic/condition.h"
#include "core/symbolic/size_set.h"

namespace graphlens {

/// A size for each symbol, by its position.
using Point = std::vector<std::int64_t>;

/// A condition, compiled so that trying it at one point takes nanoseconds.
class Predicate {
 public:
  Predicate(const Condition& condition, const std::function<std::size_t(std::string_view)>& position_of);

  /// The positions of its symbols, in order.
  [[nodiscard]] const std::vector<std::size_t>& symbols() const { return symbols_; }
  /// Where a number overflows, the condition is taken to hold.
  [[nodiscard]] bool holds(const Point& point) const;
  /// The values of the two sides of its first relation.
  [[nodiscard]] std::pair<double, double> sides(const Point& point) const;

  /// Every size of one symbol at which it holds, with the others as in `point`. Nothing if the symbol stands
  /// in a divisor, or the pattern is too long. `work` counts the steps that are taken.
  ///
  /// Sizes that differ by a period of the divisions behave alike, until a comparison, `min` or `max` flips.
  /// So whole periods are tried, ever further apart, and each flip between two is found by bisection.
  [[nodiscard]] std::optional<SizeSet> solve(Point& point, std::size_t symbol, std::size_t& work) const;

 private:
  enum class Operation : std::uint8_t {
    number,
    symbol,
    add,
    multiply,
    floor_div,
    modulo,
    min,
    max,
    broadcast,
    equal,
    less,
  };
  /// Its operands are earlier steps, or else `a` is a number or a symbol's position.
  struct Step {
    Operation operation;
    std::int64_t a = 0;
    std::int64_t b = 0;
  };
  struct Test {
    Relation::Kind kind;
    std::size_t left;
    std::size_t right;
  };
  class Compiler;
  class Scan;

  /// Leaves each step's value in `values`, and folds the outcome of each comparison into `flips`.
  bool run(const Point& point, std::vector<std::int64_t>& values, std::uint64_t& flips) const;

  std::vector<Step> steps_;
  std::vector<Test> tests_;
  std::vector<std::size_t> symbols_;
};

}  // namespace graphlens
