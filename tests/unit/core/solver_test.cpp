#include "core/symbolic/solver.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

namespace graphlens {
namespace {

Dim height() { return Dim::symbol("h"); }
Dim width() { return Dim::symbol("w"); }

Solver solve(const std::vector<Condition>& conditions) {
  std::vector<Premise> premises;
  premises.reserve(conditions.size());
  for (const Condition& condition : conditions) premises.push_back({condition});
  return {{"h", "w"}, premises};
}

std::string words_of(const std::vector<Condition>& conditions) {
  std::string words;
  for (const Limit& limit : solve(conditions).limits()) words += (words.empty() ? "" : "; ") + limit.words;
  return words;
}

Condition doubles_back(const Dim& size) { return {same_size(floor_div(size, 2) * 2, size)}; }

TEST_CASE("conditions are reduced to what a person would say") {
  const Dim h = height();
  const Dim w = width();
  CHECK(words_of({doubles_back(floor_div(h, 4)), doubles_back(floor_div(h, 2)), doubles_back(h)}) ==
        "h must be a multiple of 8");
  CHECK(words_of({{at_most(h, 600)}, {same_size(min(h, 512), h)}, {at_most(h, 9999)}}) == "h is at most 512");
  CHECK(words_of({{same_size(floor_div(h, 160), 3000)}}) == "h is at most 480159; h must be at least 480000");
  CHECK(words_of({{multiple_of(h - 1, 32)}, {at_most(40, h)}}) ==
        "h must be 1 more than a multiple of 32; h must be at least 65");
  CHECK(words_of({{same_size(h * w, floor_div(h, 7) * floor_div(w, 7) * 49)}}) ==
        "h and w must be multiples of 7");
  CHECK(words_of({{same_size(h * w, 12)}}) == "h*w must be 12");
  CHECK(words_of({{same_size(h + w, w)}}) == "h is declared free, but must be 0");
  CHECK(solve({{same_size(h, h + 1)}}).contradiction() == 0);
  CHECK(solve({{same_size(h, w)}, {same_size(h, 2)}, {same_size(w, 3)}}).contradiction() == 2);
}

Dim random_size(std::mt19937& random, int depth) {
  const auto number = static_cast<std::int64_t>(1 + (random() % 9));
  if (depth == 0) return random() % 3 == 0 ? width() : height();
  const Dim inner = random_size(random, depth - 1);
  switch (random() % 7) {
    case 0: return inner + number;
    case 1: return max(inner - number, 0);
    case 2: return inner * (1 + (number % 3));
    case 3: return floor_div(inner, 2 + (number % 3));
    case 4: return min(inner, 4 * number);
    case 5: return inner + random_size(random, 0);
    default: return inner * random_size(random, 0);
  }
}

Relation random_relation(std::mt19937& random) {
  const Dim size = random_size(random, static_cast<int>(random() % 4));
  const Dim number = static_cast<std::int64_t>(2 + (random() % 30));
  switch (random() % 5) {
    case 0: return same_size(size, random_size(random, 2));
    case 1: return same_size(size, number);
    case 2: return at_most(size, number * 4);
    case 3: return at_most(number, size);
    default: return multiple_of(size, static_cast<std::int64_t>(2 + (random() % 4)));
  }
}

TEST_CASE("the solver excludes the sizes that break a premise, and no others") {
  std::mt19937 random(14);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto position_of = [](std::string_view name) { return name == "h" ? 0UZ : 1UZ; };
  std::size_t met = 0;
  std::size_t broken = 0;
  std::size_t missed = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<Condition> conditions(1 + (random() % 3));
    std::vector<Predicate> premises;
    std::string shown;
    for (Condition& condition : conditions) {
      for (auto count = 1 + (random() % 4 / 3); count > 0; --count)
        condition.push_back(random_relation(random));
      premises.emplace_back(condition, position_of);
      shown += to_python(condition) + "; ";
    }
    const Solver solver = solve(conditions);
    const auto meets_premises = [&](const Point& point) {
      return std::ranges::all_of(premises, [&](const Predicate& premise) { return premise.holds(point); });
    };
    for (int trial = 0; trial < 60; ++trial) {
      const Point point{static_cast<std::int64_t>(1 + (random() % 40)),
                        static_cast<std::int64_t>(1 + (random() % 12))};
      const AskedSizes asked{SizeSteps{point[0], point[0]}, SizeSteps{point[1], point[1]}};
      const bool is_excluded =
          solver.contradiction() || std::ranges::any_of(solver.limits(), [&](const Limit& limit) {
            return !solver.find_breach(limit, asked).empty();
          });
      if (meets_premises(point) && is_excluded)
        FAIL(shown << "excludes h=" << point[0] << ", w=" << point[1]);
      ++(meets_premises(point) ? met : broken);
      missed += !meets_premises(point) && !is_excluded ? 1 : 0;
    }
    if (const auto nearest = solver.nearest({20, 5}, {true, true}); nearest && !meets_premises(*nearest))
      ++missed;
  }
  CHECK(met > 2000);
  CHECK(missed < broken / 500);
}

}  // namespace
}  // namespace graphlens
