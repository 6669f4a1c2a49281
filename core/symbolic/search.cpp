// Looks for sizes that meet what the solver has found, and for sizes that break it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/support/components.h"
#include "core/symbolic/interval.h"
#include "core/symbolic/polynomial.h"
#include "core/symbolic/solver.h"

namespace graphlens {
namespace {

/// The first size of the range that is not in the set.
std::optional<std::int64_t> first_outside(const SizeSet& sizes, const SizeSteps& range) {
  const auto size = sizes.next(range.first, false, range.step);
  return size <= range.last ? size : std::nullopt;
}

}  // namespace

/// Branch and bound over the symbols that conditions tie together. Each symbol's sizes are solved for
/// exactly, given those before it, and are tried from the nearest outwards.
class Solver::Search {
 public:
  Search(const Solver& solver, const Point& wanted, const std::vector<bool>& matters)
      : solver_(solver), wanted_(wanted), matters_(matters), point_(wanted), joint_of_(wanted.size()) {
    for (std::size_t symbol = 0; symbol < wanted.size(); ++symbol) point_[symbol] = start_of(symbol);
    for (const Joint& joint : solver.joint_) {
      const auto& symbols = joint.predicate.symbols();
      if (!symbols.empty())
        joint_of_[std::ranges::max(symbols, {}, [&](std::size_t symbol) { return rank_of(symbol); })]
            .push_back(&joint);
    }
  }

  std::optional<Point> run() {
    std::vector<std::vector<std::uint32_t>> neighbours(point_.size());
    for (const Joint& joint : solver_.joint_) {
      for (const std::size_t symbol : joint.predicate.symbols()) {
        neighbours[symbol].push_back(static_cast<std::uint32_t>(joint.predicate.symbols().front()));
        neighbours[joint.predicate.symbols().front()].push_back(static_cast<std::uint32_t>(symbol));
      }
    }
    Dependencies ties;
    for (const auto& tied : neighbours) {
      ties.add_vertex();
      for (const std::uint32_t other : tied) ties.add_edge(other);
    }
    bool is_found = true;
    for_each_component(ties, [&](std::span<const std::uint32_t> symbols, bool /*is_cycle*/) {
      is_found = is_found && search(symbols);
    });
    return is_found ? std::optional(point_) : std::nullopt;
  }

 private:
  [[nodiscard]] std::pair<bool, std::size_t> rank_of(std::size_t symbol) const {
    return {!matters_[symbol], symbol};
  }

  [[nodiscard]] std::int64_t start_of(std::size_t symbol) const {
    return wanted_[symbol] == 0 && solver_.sizes_of(symbol).contains(0)
               ? 0
               : solver_.allowed_near(symbol, wanted_[symbol]);
  }

  /// How much further it is than the nearest size that the symbol's own conditions allow.
  [[nodiscard]] double cost_of(std::size_t symbol, std::int64_t size) const {
    const std::int64_t excess =
        std::abs(size - wanted_[symbol]) - std::abs(start_of(symbol) - wanted_[symbol]);
    return static_cast<double>(excess) * (matters_[symbol] ? 1e6 : 1);
  }

  bool search(std::span<const std::uint32_t> symbols) {
    constexpr std::size_t deepest = 1000;
    order_.assign_range(symbols);
    std::ranges::sort(order_, {}, [&](std::size_t symbol) { return rank_of(symbol); });
    best_cost_ = Interval::infinity;
    work_ = 0;
    if (order_.size() <= deepest) descend(0, 0);
    if (best_cost_ == Interval::infinity) return false;
    for (std::size_t level = 0; level < order_.size(); ++level) point_[order_[level]] = best_[level];
    return true;
  }

  void descend(std::size_t level, double cost) {
    constexpr std::size_t most_search_work = 20'000'000;
    if (level == order_.size()) {
      best_cost_ = cost;
      best_.clear();
      for (const std::size_t symbol : order_) best_.push_back(point_[symbol]);
      return;
    }
    const std::size_t symbol = order_[level];
    SizeSet sizes = solver_.sizes_of(symbol);
    for (const Joint* joint : joint_of_[symbol]) {
      const auto solved = joint->predicate.solve(point_, symbol, work_);
      sizes = solved.and_then([&](const SizeSet& more) { return sizes.intersect(more); }).value_or(sizes);
    }
    const std::int64_t wanted = wanted_[symbol];
    auto above = sizes.next(start_of(symbol) == 0 ? 0 : std::max<std::int64_t>(wanted, 1));
    auto below = sizes.previous(wanted - 1);
    for (int tries = level + 2 < order_.size() ? 64 : 4096;
         tries > 0 && (above || below) && work_ < most_search_work; --tries) {
      const bool goes_up = above && (!below || *above - wanted <= wanted - *below);
      const std::int64_t size = point_[symbol] = goes_up ? *above : *below;
      if (cost + cost_of(symbol, size) >= best_cost_) return;
      work_ += 100;
      if (std::ranges::all_of(joint_of_[symbol],
                              [&](const Joint* joint) { return joint->predicate.holds(point_); }))
        descend(level + 1, cost + cost_of(symbol, size));
      (goes_up ? above : below) = goes_up ? sizes.next(size + 1) : sizes.previous(size - 1);
    }
  }

  const Solver& solver_;
  const Point& wanted_;
  const std::vector<bool>& matters_;
  Point point_;
  /// The conditions of which a symbol is the last to be chosen.
  std::vector<std::vector<const Joint*>> joint_of_;
  std::vector<std::size_t> order_;
  Point best_;
  double best_cost_ = 0;
  std::size_t work_ = 0;
};

std::optional<Point> Solver::nearest(const Point& wanted, const std::vector<bool>& matters) const {
  return contradiction_ ? std::nullopt : Search(*this, wanted, matters).run();
}

std::optional<Point> Solver::find_breach(const Joint& joint, const AskedSizes& asked) const {
  constexpr std::size_t most_corners = 64;
  std::vector<std::size_t> given;
  std::vector<std::size_t> free;
  for (const std::size_t symbol : joint.predicate.symbols()) (asked[symbol] ? given : free).push_back(symbol);
  Point point(symbols_.size(), 1);
  std::size_t work = 0;
  const auto fails_whatever_the_rest = [&] {
    if (free.size() == 1) {
      const auto sizes =
          joint.predicate.solve(point, free.front(), work).and_then([&](const SizeSet& solved) {
            return solved.intersect(sizes_of(free.front()));
          });
      return sizes && !sizes->next(0);
    }
    if (free.empty()) return !joint.predicate.holds(point);
    const Condition rest = substitute(joint.reduced.condition, [&](std::string_view name) {
      return asked[position_of(name)] ? Dim(point[position_of(name)]) : Dim::symbol(name);
    });
    return std::ranges::all_of(rest, [&](const Relation& relation) { return is_impossible(relation); });
  };
  // Each corner of the asked sizes, and from there along each symbol.
  for (std::size_t corner = 0;
       !given.empty() && corner < most_corners && corner >> std::min(given.size(), 8UZ) == 0; ++corner) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      const auto [first, last, step] = *asked[given[i]];
      point[given[i]] = ((corner >> (i % 6)) & 1U) == 0 ? first : last - ((last - first) % step);
    }
    if (fails_whatever_the_rest()) return point;
    for (const std::size_t symbol : free.empty() ? given : std::vector<std::size_t>()) {
      const auto sizes = joint.predicate.solve(point, symbol, work);
      if (const auto size = sizes ? first_outside(*sizes, *asked[symbol]) : std::nullopt) {
        point[symbol] = *size;
        return point;
      }
    }
  }
  return std::nullopt;
}

std::map<std::size_t, std::int64_t> Solver::find_breach(const Limit& limit, AskedSizes asked) const {
  // What is asked of a symbol is asked of the one that it must equal.
  for (const Joint& joint : joint_) {
    const Relation& relation = joint.reduced.condition.front();
    const Atom* value = joint.defines ? Polynomial::atom_of(relation.right) : nullptr;
    if (value != nullptr && value->kind == Atom::Kind::symbol && !asked[position_of(value->text)])
      asked[position_of(value->text)] = asked[position_of(format_as(relation.left))];
  }
  std::map<std::size_t, std::int64_t> breach;
  for (const std::size_t symbol : limit.allowed ? limit.symbols : std::vector<std::size_t>()) {
    if (!asked[symbol]) continue;
    SizeSteps range = *asked[symbol];
    if (range.first == 0 && sizes_of(symbol).contains(0)) range.first = range.step;
    if (const auto size = first_outside(*limit.allowed, range)) breach[symbol] = *size;
  }
  for (const std::size_t joint : limit.joint) {
    const auto point = breach.empty() ? find_breach(joint_[joint], asked) : std::nullopt;
    if (!point) continue;
    // Reducing took sizes to be 1 or more, and the premise did not.
    const Predicate premise = compile(premises_[joint_[joint].reduced.premise].condition);
    const auto is_tried = [&](std::size_t symbol) {
      return asked[symbol] && std::ranges::contains(limit.symbols, symbol);
    };
    if (std::ranges::all_of(premise.symbols(), is_tried) && premise.holds(*point)) continue;
    for (const std::size_t symbol : limit.symbols) {
      if (asked[symbol]) breach[symbol] = (*point)[symbol];
    }
  }
  return breach;
}

}  // namespace graphlens
