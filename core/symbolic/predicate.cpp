#include "core/symbolic/predicate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/support/hash.h"
#include "core/symbolic/polynomial.h"

namespace graphlens {

class Predicate::Compiler {
 public:
  Compiler(Predicate& result, const std::function<std::size_t(std::string_view)>& position_of)
      : result_(result), position_of_(position_of) {}

  std::int64_t emit(Operation operation, std::int64_t a, std::int64_t b = 0) {
    result_.steps_.push_back({operation, a, b});
    return std::ssize(result_.steps_) - 1;
  }

  std::int64_t compile(const Dim& dim) {
    if (!dim.is_symbolic()) return emit(Operation::number, dim.number());
    std::optional<std::int64_t> sum;
    for (const Term& term : Polynomial::behind(dim)->terms) {
      std::optional<std::int64_t> part;
      if (term.coefficient != 1 || term.factors.empty()) part = emit(Operation::number, term.coefficient);
      for (const AtomPtr& atom : term.factors)
        part = part ? emit(Operation::multiply, *part, compile(*atom)) : compile(*atom);
      sum = sum ? emit(Operation::add, *sum, *part) : *part;
    }
    return *sum;
  }

 private:
  std::int64_t compile(const Atom& atom) {
    if (const auto known = compiled_.find(atom.hash); known != compiled_.end()) return known->second;
    if (atom.kind == Atom::Kind::symbol) {
      const std::size_t position = result_.symbols_.emplace_back(position_of_(atom.text));
      return compiled_[atom.hash] = emit(Operation::symbol, static_cast<std::int64_t>(position));
    }
    const std::int64_t left = compile(atom.left);
    const std::int64_t right = compile(atom.right);
    return compiled_[atom.hash] = emit(operation_of(atom.kind), left, right);
  }

  static Operation operation_of(Atom::Kind kind) {
    switch (kind) {
      case Atom::Kind::min: return Operation::min;
      case Atom::Kind::max: return Operation::max;
      case Atom::Kind::broadcast: return Operation::broadcast;
      case Atom::Kind::equal: return Operation::equal;
      case Atom::Kind::less: return Operation::less;
      default: return Operation::floor_div;
    }
  }

  Predicate& result_;
  const std::function<std::size_t(std::string_view)>& position_of_;
  std::unordered_map<std::uint64_t, std::int64_t> compiled_;
};

Predicate::Predicate(const Condition& condition,
                     const std::function<std::size_t(std::string_view)>& position_of) {
  Compiler compiler(*this, position_of);
  for (const Relation& relation : condition) {
    std::int64_t left = compiler.compile(relation.left);
    std::int64_t right = compiler.compile(relation.right);
    if (relation.kind == Relation::Kind::multiple_of) {
      left = compiler.emit(Operation::modulo, left, right);
      right = compiler.compile(0);
    }
    tests_.push_back({relation.kind, static_cast<std::size_t>(left), static_cast<std::size_t>(right)});
  }
  std::ranges::sort(symbols_);
}

namespace {

std::int64_t divide_or_one(std::int64_t a, std::int64_t b, bool gives_remainder) {
  if (b <= 0) return 1;
  return gives_remainder ? a % b : (a / b) - static_cast<std::int64_t>(a % b < 0);
}

}  // namespace

bool Predicate::run(const Point& point, std::vector<std::int64_t>& values, std::uint64_t& flips) const {
  const auto compare = [&](std::int64_t a, std::int64_t b) {
    flips = hash_mix(flips, a < b ? 0 : a == b ? 1 : 2);
  };
  values.resize(steps_.size());
  bool overflows = false;
  bool divides_by_zero = false;
  std::int64_t* result = values.data();
  for (const Step& step : steps_) {
    std::int64_t& value = *result++;
    if (step.operation <= Operation::symbol) {
      value = step.operation == Operation::number ? step.a : point[static_cast<std::size_t>(step.a)];
      continue;
    }
    const std::int64_t a = values[static_cast<std::size_t>(step.a)];
    const std::int64_t b = values[static_cast<std::size_t>(step.b)];
    if (step.operation >= Operation::min) compare(step.operation == Operation::broadcast ? 1 : b, a);
    switch (step.operation) {
      case Operation::add: overflows |= __builtin_add_overflow(a, b, &value); break;
      case Operation::multiply: overflows |= __builtin_mul_overflow(a, b, &value); break;
      case Operation::min: value = std::min(a, b); break;
      case Operation::max: value = std::max(a, b); break;
      case Operation::broadcast: value = a == 1 ? b : a; break;
      case Operation::equal: value = static_cast<std::int64_t>(a == b); break;
      case Operation::less: value = static_cast<std::int64_t>(a < b); break;
      default: divides_by_zero |= b <= 0; value = divide_or_one(a, b, step.operation == Operation::modulo);
    }
  }
  bool any_holds = overflows;
  for (const Test& test : tests_) {
    const std::int64_t left = values[test.left];
    const std::int64_t right = values[test.right];
    compare(left, right);
    if (test.kind == Relation::Kind::at_most) {
      any_holds |= left <= right;
    } else {
      any_holds |= (left == right) != (test.kind == Relation::Kind::unequal);
    }
  }
  compare(static_cast<std::int64_t>(overflows), static_cast<std::int64_t>(divides_by_zero));
  return any_holds;
}

bool Predicate::holds(const Point& point) const {
  thread_local std::vector<std::int64_t> values;
  std::uint64_t flips = 0;
  return run(point, values, flips);
}

std::pair<double, double> Predicate::sides(const Point& point) const {
  std::vector<std::int64_t> values;
  std::uint64_t flips = 0;
  run(point, values, flips);
  return {static_cast<double>(values[tests_.front().left]),
          static_cast<double>(values[tests_.front().right])};
}

class Predicate::Scan {
 public:
  Scan(const Predicate& predicate, Point& point, std::size_t symbol, std::size_t& work)
      : predicate_(predicate), point_(point), symbol_(symbol), work_(work) {}

  std::optional<SizeSet> run() {
    if (!find_period()) return std::nullopt;
    const std::int64_t last = last_block();
    Block before = try_block(0);
    result_.set_from(0, before.pattern);
    while (before.number < last && blocks_left_ > 0) {
      Block after = try_block(std::min(last, (4 * before.number) + 1));
      bisect(before, after);
      before = std::move(after);
    }
    return blocks_left_ > 0 ? std::optional(std::move(result_)) : std::nullopt;
  }

 private:
  /// One period of sizes.
  struct Block {
    std::int64_t number = 0;
    std::uint64_t flips = 0;
    SizeSet::Pattern pattern;
  };

  bool find_period() {
    std::uint64_t flips = 0;
    predicate_.run(point_, values_, flips);
    // 0 for a step that does not depend on the symbol.
    std::vector<std::size_t> periods;
    for (const Step& step : predicate_.steps_) {
      if (step.operation <= Operation::symbol) {
        periods.push_back(step.operation == Operation::symbol && std::cmp_equal(step.a, symbol_) ? 1 : 0);
        continue;
      }
      const std::size_t a = periods[static_cast<std::size_t>(step.a)];
      const std::size_t b = periods[static_cast<std::size_t>(step.b)];
      std::size_t period = a == 0 || b == 0 ? a + b : std::lcm(a, b);
      if (step.operation == Operation::floor_div || step.operation == Operation::modulo) {
        if (b != 0) return false;
        period *= static_cast<std::size_t>(std::clamp<std::int64_t>(values_[static_cast<std::size_t>(step.b)],
                                                                    1, 2 * SizeSet::longest_period));
      }
      periods.push_back(period);
      if (period > 0) period_ = std::lcm(period_, period);
      if (period_ > SizeSet::longest_period) return false;
    }
    return true;
  }

  /// What grows at all grows by 1 or more in a period, so nothing flips after as many as the largest value.
  [[nodiscard]] std::int64_t last_block() const {
    std::vector<double> sizes;
    for (const Step& step : predicate_.steps_) {
      const auto size_of = [&](std::int64_t operand) { return sizes[static_cast<std::size_t>(operand)]; };
      double size = std::abs(static_cast<double>(values_[sizes.size()]));
      if (step.operation == Operation::symbol && std::cmp_equal(step.a, symbol_))
        size = static_cast<double>(period_);
      if (step.operation > Operation::symbol) size = size_of(step.a) + size_of(step.b);
      if (step.operation == Operation::multiply) size = size_of(step.a) * size_of(step.b);
      sizes.push_back(size);
    }
    constexpr double largest_size = 0x1p36;
    const double largest = sizes.empty() ? 0 : std::ranges::max(sizes);
    return static_cast<std::int64_t>(
        std::min((2 * largest) + 2, largest_size / static_cast<double>(period_)));
  }

  Block try_block(std::int64_t number) {
    Block block{.number = number, .pattern = SizeSet::Pattern(period_)};
    const std::int64_t kept = point_[symbol_];
    for (std::size_t i = 0; i < period_; ++i) {
      point_[symbol_] = (number * static_cast<std::int64_t>(period_)) + static_cast<std::int64_t>(i);
      block.pattern[i] = predicate_.run(point_, values_, block.flips);
    }
    point_[symbol_] = kept;
    work_ += period_ * predicate_.steps_.size();
    --blocks_left_;
    return block;
  }

  void bisect(const Block& low, const Block& high) {
    if (low.flips == high.flips || blocks_left_ <= 0) return;
    if (low.number + 1 == high.number) {
      result_.set_from(high.number * static_cast<std::int64_t>(period_), high.pattern);
      return;
    }
    const Block middle = try_block(std::midpoint(low.number, high.number));
    bisect(low, middle);
    bisect(middle, high);
  }

  const Predicate& predicate_;
  Point& point_;
  std::size_t symbol_;
  std::size_t& work_;
  std::vector<std::int64_t> values_;
  std::size_t period_ = 1;
  int blocks_left_ = 400;
  SizeSet result_;
};

std::optional<SizeSet> Predicate::solve(Point& point, std::size_t symbol, std::size_t& work) const {
  return Scan(*this, point, symbol, work).run();
}

}  // namespace graphlens
