#include "core/symbolic/solver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/support/hash.h"
#include "core/symbolic/interval.h"
#include "core/symbolic/polynomial.h"

namespace graphlens {
namespace {

/// Steps of predicates, about a tenth of a second. Conditions that come after that stay as they are.
constexpr std::size_t most_work = 30'000'000;

/// The first sum of several symbols in it, such as `past + sequence`.
std::optional<Terms> find_sum(const Dim& dim) {
  if (!dim.is_symbolic()) return std::nullopt;
  Terms sum;
  for (const Term& term : Polynomial::behind(dim)->terms) {
    if (term.factors.size() == 1 && term.factors.front()->kind == Atom::Kind::symbol) sum.push_back(term);
    for (const AtomPtr& atom : term.factors) {
      if (auto inner = find_sum(atom->left).or_else([&] { return find_sum(atom->right); })) return inner;
    }
  }
  const auto is_added = [](const Term& term) { return term.coefficient > 0; };
  if (sum.size() < 2 || !std::ranges::all_of(sum, is_added) ||
      !std::ranges::contains(sum, 1, &Term::coefficient))
    return std::nullopt;
  return sum;
}

bool is_known(const Relation& relation) { return relation.left.is_known() && relation.right.is_known(); }

}  // namespace

class Solver::Reducer {
 public:
  Reducer(Solver& solver, const Task& task)
      : solver_(solver), task_(task), values_(solver.symbols_.size()), scratch_(solver.symbols_.size(), 1) {}

  void run() {
    std::vector<Reduced> waiting;
    waiting.reserve(solver_.premises_.size());
    for (const Premise& premise : solver_.premises_) waiting.push_back({waiting.size(), premise.condition});
    // What an earlier round learns makes the next one's conditions simpler, so the cheap and exact come
    // first.
    for (const auto round :
         {&Reducer::define, &Reducer::restrict_one, &Reducer::take_apart, &Reducer::keep}) {
      std::vector<Reduced> left;
      for (Reduced& reduced : waiting) {
        task_.throw_if_cancelled();
        if (!is_decided(reduced) && !(this->*round)(reduced)) left.push_back(std::move(reduced));
      }
      waiting = std::move(left);
    }
  }

 private:
  Dim value_of(std::string_view symbol) {
    Dim& value = values_[solver_.position_of(symbol)];
    if (!value.is_known()) return Dim::symbol(symbol);
    return value = value.substitute([&](std::string_view inner) { return value_of(inner); });
  }

  /// Puts in the symbols whose values are known, and drops what that decides.
  bool is_decided(Reduced& reduced) {
    Condition& condition = reduced.condition;
    const auto has_value = [&](std::string_view symbol) {
      return values_[solver_.position_of(symbol)].is_known();
    };
    if (std::ranges::any_of(symbols_of(condition), has_value)) {
      Condition plain = substitute(condition, [&](std::string_view symbol) { return value_of(symbol); });
      if (std::ranges::all_of(plain, is_known)) condition = std::move(plain);
      if (std::ranges::contains(condition, std::optional(true), decide)) return true;
      std::erase_if(condition, [](const Relation& relation) { return decide(relation).has_value(); });
    }
    if (condition.empty()) contradict(reduced);
    return condition.empty();
  }

  bool define(Reduced& reduced) {
    constexpr std::size_t most_definitions = 512;
    if (reduced.condition.size() != 1 || reduced.condition.front().kind != Relation::Kind::equal ||
        solver_.joint_.size() >= most_definitions)
      return false;
    const Relation relation = simplify(reduced.condition.front());
    std::optional<std::size_t> defined;
    Dim value;
    for (const auto& [side, other] :
         {std::pair(relation.left, relation.right), {relation.right, relation.left}}) {
      const Atom* atom = Polynomial::atom_of(side);
      if (atom == nullptr || atom->kind != Atom::Kind::symbol || !other.is_symbolic() ||
          std::ranges::contains(other.symbols(), atom->text) || defined > solver_.position_of(atom->text))
        continue;
      defined = solver_.position_of(atom->text);
      value = other;
    }
    if (!defined) return false;
    values_[*defined] = value;
    add_joint({reduced.premise, {same_size(solver_.domains_[*defined].quantity, value)}}).defines = true;
    return true;
  }

  bool restrict_one(Reduced& reduced) {
    const std::vector<std::string_view> names = symbols_of(reduced.condition);
    if (names.size() != 1) return false;
    const std::size_t symbol = solver_.position_of(names.front());
    const auto sizes = solve(solver_.compile(reduced.condition), scratch_, symbol);
    return sizes&& restrict(symbol, reduced, *sizes);
  }

  bool restrict(std::size_t quantity, const Reduced& reduced, const SizeSet& sizes) {
    Domain& domain = solver_.domains_[quantity];
    const auto both = domain.sizes.intersect(sizes);
    if (!both) return false;
    const auto first = both->next(1);
    if (!first) {
      contradict(reduced);
      return true;
    }
    if (*both == domain.sizes) return true;
    domain.sizes = *both;
    domain.sources.emplace_back(reduced, sizes);
    if (quantity < values_.size() && *first == both->largest()) values_[quantity] = *first;
    samples_are_stale_ = true;
    return true;
  }

  void contradict(const Reduced& reduced) {
    // `past + sequence == sequence` holds of a model that takes only an empty cache.
    const Condition& condition = solver_.premises_[reduced.premise].condition;
    for (const std::string_view name : symbols_of(condition)) {
      const auto if_empty = [&](std::string_view other) {
        return other == name ? Dim(0) : Dim::symbol(other);
      };
      const auto holds = [](const Relation& relation) {
        return relation.left.is_symbolic() && decide(relation) == true;
      };
      const std::size_t symbol = solver_.position_of(name);
      Domain& domain = solver_.domains_[symbol];
      if (values_[symbol].is_known() || !domain.sizes.contains(0) ||
          std::ranges::none_of(substitute(condition, if_empty), holds))
        continue;
      domain.sizes = {};
      domain.sizes.set_from(1, {false});
      domain.sources = {{reduced, domain.sizes}};
      values_[symbol] = 0;
      samples_are_stale_ = true;
      return;
    }
    solver_.contradiction_ = std::min(reduced.premise, solver_.contradiction_.value_or(reduced.premise));
  }

  bool take_apart(Reduced& reduced) {
    if (restrict_one(reduced) || is_implied(reduced)) return true;
    Condition& condition = reduced.condition;
    std::erase_if(condition, [&](const Relation& relation) { return never_holds(relation); });
    drop_needless_exceptions(condition);
    if (condition.empty()) {
      contradict(reduced);
      return true;
    }
    Reduced tidy = reduced;
    std::ranges::transform(condition, tidy.condition.begin(), simplify);
    if (restrict_one(tidy) || restrict_sum(tidy) || split_product(reduced)) return true;
    reduced = std::move(tidy);
    return false;
  }

  bool keep(Reduced& reduced) {
    if (!restrict_one(reduced) && !is_implied(reduced)) add_joint(reduced);
    return true;
  }

  Joint& add_joint(const Reduced& reduced) {
    samples_are_stale_ = true;
    return solver_.joint_.emplace_back(reduced, solver_.compile(reduced.condition));
  }

  std::optional<SizeSet> solve(const Predicate& predicate, Point& point, std::size_t symbol) {
    return work_ < most_work ? predicate.solve(point, symbol, work_) : std::nullopt;
  }

  /// The allowed sizes of one symbol at which it holds, with the others as in `point`.
  std::optional<SizeSet> solve_allowed(const Predicate& predicate, Point& point, std::size_t symbol) {
    const auto sizes = solve(predicate, point, symbol);
    return sizes ? sizes->intersect(solver_.sizes_of(symbol)) : std::nullopt;
  }

  bool never_holds(const Relation& relation) {
    if (solver_.is_impossible(relation)) return true;
    const Predicate predicate = solver_.compile({simplify(relation)});
    if (predicate.symbols().size() != 1) return predicate.symbols().empty() && !predicate.holds(scratch_);
    const auto sizes = solve_allowed(predicate, scratch_, predicate.symbols().front());
    return sizes && !sizes->next(1);
  }

  /// Where the first relation fails at only a few sizes, the others matter only if they can hold at those.
  void drop_needless_exceptions(Condition& condition) {
    constexpr std::size_t most_tried = 64;
    if (condition.size() < 2) return;
    const Predicate first = solver_.compile({condition.front()});
    if (first.symbols().size() != 1) return;
    const std::size_t symbol = first.symbols().front();
    const auto holding = solve(first, scratch_, symbol);
    if (!holding) return;
    std::vector<std::int64_t> failing;
    for (auto size = holding->next(1, false); size; size = holding->next(*size + 1, false)) {
      if (failing.size() == most_tried) return;
      failing.push_back(*size);
    }
    const auto is_needless = [&](const Relation& relation) {
      return std::ranges::all_of(failing, [&](std::int64_t size) {
        const Relation at_size = substitute({relation}, [&](std::string_view name) {
                                   return name == solver_.symbols_[symbol] ? Dim(size) : Dim::symbol(name);
                                 }).front();
        return is_known(at_size) && never_holds(at_size);
      });
    };
    condition.erase(std::remove_if(condition.begin() + 1, condition.end(), is_needless), condition.end());
  }

  /// For a condition that depends on its symbols only through one sum of them.
  bool restrict_sum(const Reduced& reduced) {
    std::optional<Terms> terms;
    for (const Relation& relation : reduced.condition)
      terms = terms.or_else([&] { return find_sum(relation.left); }).or_else([&] {
        return find_sum(relation.right);
      });
    if (!terms) return false;
    // One symbol stands in for the sum.
    const std::string name = std::ranges::find(*terms, 1, &Term::coefficient)->factors.front()->text;
    const Dim sum = Polynomial::sum(*terms);
    const Dim less_the_others = (Dim::symbol(name) * 2) - sum;
    const Condition of_sum = substitute(reduced.condition, [&](std::string_view symbol) {
      return symbol == name ? less_the_others : Dim::symbol(symbol);
    });
    if (!std::ranges::all_of(of_sum, is_known) || symbols_of(of_sum) != std::vector<std::string_view>{name})
      return false;
    const auto sizes = solve(solver_.compile(of_sum), scratch_, solver_.position_of(name));
    if (!sizes) return false;
    auto& domains = solver_.domains_;
    const auto quantity =
        static_cast<std::size_t>(std::ranges::find(domains, sum, &Domain::quantity) - domains.begin());
    if (quantity == domains.size()) domains.push_back({sum});
    if (!restrict(quantity, reduced, *sizes)) return false;
    domains[quantity].joint.push_back(solver_.joint_.size());
    add_joint(reduced);
    return true;
  }

  /// `height*width == 49*(height//7)*(width//7)` is one condition on each symbol, as both sides are products
  /// with a factor for each, and no factor can make up for another.
  bool split_product(const Reduced& reduced) {
    const Relation& relation = reduced.condition.front();
    if (reduced.condition.size() != 1 || relation.kind != Relation::Kind::equal) return false;
    return split_product(reduced, relation.left, relation.right) ||
           split_product(reduced, relation.right, relation.left);
  }

  bool split_product(const Reduced& reduced, const Dim& larger, const Dim& smaller) {
    const Predicate equality = solver_.compile({same_size(larger, smaller)});
    auto point = closest_sides(equality);
    if (!point || !equality.holds(*point) || !is_product(equality, *point)) return false;
    const Predicate makes_up = solver_.compile({at_most(larger + 1, smaller), same_size(larger, 0)});
    std::vector<SizeSet> parts;
    for (const std::size_t symbol : equality.symbols()) {
      const auto exceptions = solve_allowed(makes_up, *point, symbol);
      auto sizes = solve(equality, *point, symbol);
      if (!exceptions || exceptions->next(1) || !sizes || !sizes->intersect(solver_.sizes_of(symbol)))
        return false;
      parts.push_back(*std::move(sizes));
    }
    for (std::size_t i = 0; i < parts.size(); ++i) restrict(equality.symbols()[i], reduced, parts[i]);
    return true;
  }

  static double ratio_at(const Predicate& equality, const Point& point) {
    const auto [left, right] = equality.sides(point);
    return left / right;
  }

  /// Where the left side is smallest beside the right, symbol by symbol.
  std::optional<Point> closest_sides(const Predicate& equality) {
    constexpr int most_tries = 600;
    if (work_ >= most_work || equality.symbols().size() > 4) return std::nullopt;
    Point point = scratch_;
    for (const std::size_t symbol : equality.symbols())
      point[symbol] = solver_.allowed_near(symbol, most_tries);
    for (const std::size_t symbol : equality.symbols()) {
      std::pair best(Interval::infinity, point[symbol]);
      std::optional<std::int64_t> size = 0;
      for (int tries = 0; tries < most_tries && (size = solver_.sizes_of(symbol).next(*size + 1)); ++tries) {
        point[symbol] = *size;
        if (const double ratio = ratio_at(equality, point); ratio > 0 && ratio < best.first)
          best = {ratio, *size};
      }
      point[symbol] = best.second;
    }
    work_ += 100 * most_tries;
    return point;
  }

  /// Whether the ratio of the sides is a product of one factor for each symbol. It is 1 at `origin`.
  [[nodiscard]] bool is_product(const Predicate& equality, Point origin) const {
    constexpr std::size_t trials = 16;
    Point point = origin;
    for (std::size_t trial = 0; trial < trials; ++trial) {
      double product = 1;
      for (const std::size_t symbol : equality.symbols()) {
        point[symbol] =
            solver_.allowed_near(symbol, 64 + static_cast<std::int64_t>(hash_mix(trial, symbol) % 1000));
        const std::int64_t kept = std::exchange(origin[symbol], point[symbol]);
        product *= ratio_at(equality, origin);
        origin[symbol] = kept;
      }
      if (!(std::abs((ratio_at(equality, point) / product) - 1) < 1e-12)) return false;
    }
    return true;
  }

  bool is_implied(const Reduced& reduced) {
    constexpr std::size_t fewest_samples = 6;
    if (work_ >= most_work) return false;
    if (std::exchange(samples_are_stale_, false)) update_samples();
    const Predicate predicate = solver_.compile(reduced.condition);
    work_ += 20 * samples_.size();
    return samples_.size() >= fewest_samples &&
           std::ranges::all_of(samples_, [&](const Point& sample) { return predicate.holds(sample); });
  }

  /// Each symbol gets a size near its smallest, or one of some larger scale.
  void draw_samples() {
    constexpr std::size_t count = 128;
    constexpr std::array<std::uint64_t, 8> scales{1, 2, 4, 16, 64, 1024, 32768, 1U << 22U};
    samples_.assign(count, Point(values_.size()));
    for (std::size_t sample = 0; sample < count; ++sample) {
      for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
        const std::uint64_t random = hash_mix(hash_mix(sample, symbol), count);
        const std::uint64_t scale =
            scales[(sample < 2 * scales.size() ? sample : random >> 40U) % scales.size()];
        samples_[sample][symbol] =
            solver_.allowed_near(symbol, 1) + static_cast<std::int64_t>(random % scale);
      }
    }
  }

  void update_samples() {
    if (!std::exchange(has_samples_, true)) draw_samples();
    work_ += samples_.size() * (values_.size() + solver_.joint_.size()) * 10;
    std::vector<Point> valid;
    for (Point& sample : samples_) {
      if (repair(sample)) valid.push_back(std::move(sample));
    }
    samples_ = std::move(valid);
  }

  /// Moves a sample to where all that is known so far holds.
  bool repair(Point& sample) {
    for (std::size_t symbol = 0; symbol < sample.size(); ++symbol)
      sample[symbol] = solver_.allowed_near(symbol, sample[symbol]);
    const auto holds = [&](const Joint& joint) { return joint.defines || joint.predicate.holds(sample); };
    for (const Joint& joint : solver_.joint_) {
      // First by one symbol alone, and then with those before it at their smallest.
      for (std::size_t attempt = 0; attempt < 2 * joint.predicate.symbols().size() && !holds(joint);
           ++attempt) {
        const std::vector<std::size_t>& symbols = joint.predicate.symbols();
        const std::size_t symbol = symbols[attempt % symbols.size()];
        const auto sizes = solve_allowed(joint.predicate, sample, symbol);
        const std::int64_t otherwise =
            attempt + 1 < symbols.size() ? sample[symbol] : solver_.allowed_near(symbol, 1);
        sample[symbol] = sizes ? sizes->nearest(sample[symbol]).value_or(otherwise) : otherwise;
      }
    }
    return std::ranges::all_of(solver_.joint_, holds);
  }

  Solver& solver_;
  const Task& task_;
  /// Of the symbols that are fixed, or defined by others.
  std::vector<Dim> values_;
  Point scratch_;
  std::vector<Point> samples_;
  bool has_samples_ = false;
  bool samples_are_stale_ = true;
  std::size_t work_ = 0;
};

Solver::Solver(std::vector<std::string> symbols, std::vector<Premise> premises, const Task& task)
    : symbols_(std::move(symbols)), premises_(std::move(premises)) {
  for (const std::string& symbol : symbols_) {
    positions_.emplace(symbol, domains_.size());
    domains_.push_back({Dim::symbol(symbol)});
  }
  Reducer(*this, task).run();
  word_limits();
}

Predicate Solver::compile(const Condition& condition) const {
  return {condition, [&](std::string_view symbol) { return position_of(symbol); }};
}

std::int64_t Solver::allowed_near(std::size_t symbol, std::int64_t size) const {
  return sizes_of(symbol).nearest(size).value_or(0);
}

bool Solver::is_impossible(const Relation& relation) const {
  const auto of_symbol = [&](std::string_view name) {
    const std::size_t symbol = position_of(name);
    const std::int64_t largest = sizes_of(symbol).largest();
    return Interval{static_cast<double>(allowed_near(symbol, 1)),
                    largest == SizeSet::endless ? Interval::infinity : static_cast<double>(largest)};
  };
  const auto& [kind, left, right] = relation;
  if (kind != Relation::Kind::equal && kind != Relation::Kind::at_most) return false;
  const Interval excess = interval_of(left - right, of_symbol);
  return excess.low > 0 || provably_less(right, left) ||
         (kind == Relation::Kind::equal && (excess.high < 0 || provably_less(left, right)));
}

}  // namespace graphlens
